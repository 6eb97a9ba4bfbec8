package manifest

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"metalready/probes/base/stored"
	"metalready/probes/model/lockfile"
	"metalready/probes/pyenv"
)

func TestSealDescribesFilesAsTheyStand(t *testing.T) {
	prefix := t.TempDir()
	err := errors.Join(stored.WriteBytes(prefix+"/bin/tool", []byte("abc")), os.Chmod(prefix+"/bin/tool", 0o755), os.Symlink("tool", prefix+"/bin/link"),
		stored.WriteBytes(prefix+"/as-recorded", []byte("abc")))
	if err != nil {
		t.Fatal(err)
	}
	files := []pyenv.File{{Path: "bin/tool", Size: 1, SHA256: "before its prefix was written"}, {Path: "bin/link"}, {Path: "never-shipped"}, {Path: "as-recorded", Size: 3, SHA256: "recorded"}}
	sealed, err := Seal(t.Context(), prefix, []pyenv.Package{{Files: files}})
	want := []pyenv.File{
		{Path: "bin/tool", Size: 3, SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte("abc"))), Exec: true},
		{Path: "bin/link", Size: pyenv.UnknownSize, Link: "tool"}, files[3],
	}
	if diff := cmp.Diff(want, sealed[0].Files); diff != "" || err != nil {
		t.Error(err, diff)
	}
}

func TestAManifestCannotReachOutOfItsEnvironment(t *testing.T) {
	python := lockfile.File{Name: "python", Version: "3", Build: "0", Subdir: "noarch", File: "p", Size: 1, SHA256: strings.Repeat("a", 64)}
	for path, safe := range map[string]bool{"bin/python": true, "../other/bin/python": false, "/etc/hosts": false} {
		file := filepath.Join(t.TempDir(), "manifest.json")
		data, err := Encode(&Manifest{
			Header: stored.Current(), Lock: &lockfile.Lock{Conda: []lockfile.File{python}}, Packages: []pyenv.Package{{Files: []pyenv.File{{Path: path}}}},
		})
		if err := errors.Join(err, os.WriteFile(file, data, 0o644)); err != nil {
			t.Fatal(err)
		}
		if _, err := Read(file); (err == nil) != safe {
			t.Errorf("%s gave %v", path, err)
		}
	}
}
