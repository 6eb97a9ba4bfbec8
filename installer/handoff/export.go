package handoff

import (
	"fmt"
	"strconv"
	"strings"

	"metalready/probes/model/lockfile"
)

// EnvironmentFile words a lock as an environment.yml, with remarks as comments.
func EnvironmentFile(name string, lock *lockfile.Lock, remarks ...string) []byte {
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
		fmt.Fprintf(&text, "      - %s==%s\n", file.Name, file.Version)
	}
	return []byte(text.String())
}
