package build

import (
	"context"
	"fmt"

	"metalready/assets"
	"metalready/probes/model/manifest"
	"metalready/probes/pyenv"
)

// addGuard installs the manifest's edition of the guard. Python runs a .pth file's import line
// at every start, so the guard holds in scripts, notebooks and editors, activated or not.
func addGuard(ctx context.Context, m *manifest.Manifest, prefix string) error {
	source, err := assets.Files.ReadFile(fmt.Sprintf("frameworks/%s/guard_%d.py", m.Framework, m.Edition()))
	if err != nil {
		return err
	}
	site := pyenv.SitePackagesOf(m.Lock.Version("python"))
	return AddFiles(ctx, m, prefix, "MetalReady's guard", map[string][]byte{
		site + "/_metalready_guard.py": source,
		site + "/metalready-guard.pth": []byte("import _metalready_guard\n"),
	})
}
