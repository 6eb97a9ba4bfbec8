package handoff

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"metalready/probes/model/lockfile"
	"metalready/probes/model/spec"
	"metalready/probes/plaintext"
)

// EnvironmentFile words a lock as an environment.yml, with remarks as comments.
func EnvironmentFile(name string, lock *lockfile.Lock, asked []spec.Request, remarks ...string) []byte {
	var text strings.Builder
	title := fmt.Sprintf("MetalReady's %s, for %s. Recreate it with: conda env create --file environment.yml", lock.Stack, lock.Platform)
	for _, remark := range append([]string{title}, remarks...) {
		fmt.Fprintf(&text, "# %s\n", strings.Join(strings.Fields(plaintext.Printable(remark)), " "))
	}
	fmt.Fprintf(&text, "name: %s\nchannels:\n  - conda-forge\n  - nodefaults\ndependencies:\n", strconv.Quote(name))
	for _, file := range lock.Conda {
		fmt.Fprintf(&text, "  - %s\n", scalar(file.Name+"="+file.Version+"="+file.Build))
	}
	if len(lock.Wheels) > 0 {
		text.WriteString("  - pip:\n")
	}
	for _, file := range lock.Wheels {
		line := scalar(file.Name + "==" + file.Version)
		// An index has no such package, or has a stranger's of that name.
		if at := slices.IndexFunc(asked, func(r spec.Request) bool { return r.Direct && r.Name == file.Name }); at >= 0 {
			line = strconv.Quote(spec.Request{Line: withoutPassword(asked[at].Line), Editable: asked[at].Editable}.String())
		}
		fmt.Fprintf(&text, "      - %s\n", line)
	}
	return []byte(text.String())
}

var plainScalar = regexp.MustCompile(`^\w[\w.=+!*-]*$`)

// scalar quotes a pin that YAML would not read as it stands. Go's escapes are all YAML's too.
func scalar(pin string) string {
	if plainScalar.MatchString(pin) {
		return pin
	}
	return strconv.Quote(pin)
}

func withoutPassword(place string) string {
	address, err := url.Parse(place)
	if err != nil || !strings.Contains(address.Scheme, "http") {
		return place
	}
	address.User = nil
	return address.String()
}
