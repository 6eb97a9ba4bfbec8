package handoff

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"metalready/probes/plaintext"
)

// EnvironmentFile is an environment.yml.
type EnvironmentFile struct {
	Name       string
	Remarks    []string
	Conda, Pip []string
	Variables  []string // NAME=VALUE
}

// Encode words it, with its remarks as comments.
func (f EnvironmentFile) Encode() []byte {
	var text strings.Builder
	for _, remark := range f.Remarks {
		fmt.Fprintf(&text, "# %s\n", strings.Join(strings.Fields(plaintext.Printable(remark)), " "))
	}
	fmt.Fprintf(&text, "name: %s\nchannels:\n  - conda-forge\n  - nodefaults\ndependencies:\n", strconv.Quote(f.Name))
	for _, line := range f.Conda {
		fmt.Fprintf(&text, "  - %s\n", scalar(line))
	}
	if len(f.Pip) > 0 {
		text.WriteString("  - pip:\n")
	}
	for _, line := range f.Pip {
		fmt.Fprintf(&text, "      - %s\n", scalar(line))
	}
	if len(f.Variables) > 0 {
		text.WriteString("variables:\n")
	}
	for _, variable := range f.Variables {
		name, value, _ := strings.Cut(variable, "=")
		fmt.Fprintf(&text, "  %s: %s\n", scalar(name), strconv.Quote(value))
	}
	return []byte(text.String())
}

var plainScalar = regexp.MustCompile(`^\w([\w.<=+!*;'() -]*[\w*')])?$`)

// scalar quotes a pin that YAML would not read as it stands. Go's escapes are all YAML's too.
func scalar(pin string) string {
	if plainScalar.MatchString(pin) {
		return pin
	}
	return strconv.Quote(pin)
}
