package conda

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"metalready/probes/model/lockfile"
	"metalready/probes/network"
	"metalready/probes/pyenv"
)

// NamesClient reports whether a history has the line by which IPython's %conda finds conda.
func NamesClient(history []byte, base string) bool {
	return bytes.Contains(history, []byte("# cmd: "+filepath.Join(base, "bin", "conda")+" "))
}

// Revision words a change for conda-meta/history. IPython's %conda and %mamba find their
// programs by its "cmd" lines.
func Revision(base, prefix string, removed []pyenv.Package, linked []lockfile.File, asked []string) []byte {
	var text bytes.Buffer
	fmt.Fprintf(&text, "==> %s <==\n", time.Now().Format(time.DateTime))
	for _, client := range []string{"mamba", "conda"} {
		fmt.Fprintf(&text, "# cmd: %s install --prefix %s\n", filepath.Join(base, "bin", client), prefix)
	}
	for _, pkg := range removed {
		fmt.Fprintf(&text, "-%s/%s::%s-%s-%s\n", network.Channel, cmp.Or(pkg.Subdir, "noarch"), pkg.Name, pkg.Version, pkg.Build)
	}
	for _, file := range linked {
		fmt.Fprintf(&text, "+%s/%s::%s\n", network.Channel, file.Subdir, distName(file))
	}
	if len(asked) > 0 {
		fmt.Fprintf(&text, "# update specs: ['%s']\n", strings.Join(asked, "', '"))
	}
	return text.Bytes()
}
