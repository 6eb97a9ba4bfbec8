package belongings

import (
	"path/filepath"
	"slices"
	"testing"

	"metalready/probes/base/stored"
)

func TestWhatAPowerCutLeavesOfAnInstallIsNotTheUsers(t *testing.T) {
	const launcher = `#!/envs/x/bin/python
import sys
from tool.cli import main
if __name__ == "__main__":
    if sys.argv[0].endswith(".exe"):
        sys.argv[0] = sys.argv[0][:-4]
    sys.exit(main())
`
	folder := t.TempDir()
	for name, content := range map[string]string{
		"lib/python3.12/site-packages/tool/cli.py": "", "bin/tool": launcher,
		"bin/mine": "import sys\nif __name__ == '__main__':\n    sys.exit(main())\n", "lib/notes.txt": "mine", "to-do": "",
	} {
		if err := stored.WriteBytes(filepath.Join(folder, name), []byte(content)); err != nil {
			t.Fatal(err)
		}
	}
	found := InHalfBuilt(folder, t.TempDir()).Files
	if slices.Sort(found); !slices.Equal(found, []string{"bin/mine", "lib/notes.txt", "to-do"}) {
		t.Error(found)
	}
}
