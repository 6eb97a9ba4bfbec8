package handoff

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"metalready/probes/model/lockfile"
	"metalready/probes/model/spec"
)

// EnvironmentFile words a lock as an environment.yml, with remarks as comments.
func EnvironmentFile(name string, lock *lockfile.Lock, asked []spec.Request, remarks ...string) []byte {
	var text strings.Builder
	fmt.Fprintf(&text, "# MetalReady's %s, for %s. Recreate it with: conda env create --file environment.yml\n", lock.Stack, lock.Platform)
	for _, remark := range remarks {
		fmt.Fprintf(&text, "# %s\n", strings.Join(strings.Fields(remark), " "))
	}
	fmt.Fprintf(&text, "name: %s\nchannels:\n  - conda-forge\n  - nodefaults\ndependencies:\n", strconv.Quote(name))
	for _, file := range lock.Conda {
		fmt.Fprintf(&text, "  - %s=%s=%s\n", file.Name, file.Version, file.Build)
	}
	if len(lock.Wheels) > 0 {
		text.WriteString("  - pip:\n")
	}
	for _, file := range lock.Wheels {
		line := file.Name + "==" + file.Version
		// An index has no such package, or has a stranger's of that name.
		if at := slices.IndexFunc(asked, func(r spec.Request) bool { return r.Direct && r.Name == file.Name }); at >= 0 {
			line = strconv.Quote(spec.Request{Line: withoutPassword(asked[at].Line), Editable: asked[at].Editable}.String())
		}
		fmt.Fprintf(&text, "      - %s\n", line)
	}
	return []byte(text.String())
}

func withoutPassword(place string) string {
	address, err := url.Parse(place)
	if err != nil || !strings.Contains(address.Scheme, "http") {
		return place
	}
	address.User = nil
	return address.String()
}
