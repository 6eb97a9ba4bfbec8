package pyenv

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"metalready/probes/base/system"
)

const site = "lib/python3.12/site-packages/"

func TestNoFileCanHangUsOrFillMemory(t *testing.T) {
	const vast = 1 << 40 // sparse
	oddities := map[string]func(path string) error{
		"pipe":   func(path string) error { return errors.Join(os.Remove(path), syscall.Mkfifo(path, 0o644)) },
		"device": func(path string) error { return errors.Join(os.Remove(path), os.Symlink("/dev/zero", path)) },
		"vast":   func(path string) error { return os.Truncate(path, vast) },
	}
	files := map[string]string{
		"conda-meta/x-1-0.json": "{}", "pyvenv.cfg": "", ".conda/environments.txt": "", ".local/share/jupyter/kernels/k/kernel.json": "",
		site + "a-1.dist-info/METADATA": "Name: a\nVersion: 1\n\n", site + "b-1.dist-info/METADATA": "Name: b\nVersion: 1\n",
		site + "b-1.dist-info/RECORD": "", site + "c.egg-link": "", site + "easy-install.pth": "", "p/.venv": "",
		site + "d.egg-info/PKG-INFO": "Name: d\nVersion: 1\n", site + "d.egg-info/requires.txt": "", ".pixi/config.toml": "",
		site + "b-1.dist-info/direct_url.json": "", site + "b-1.dist-info/WHEEL": "",
	}
	for kind, spoil := range oddities {
		home := newHome(t)
		writeAll(t, home, files)
		for name := range files {
			if name != site+"b-1.dist-info/METADATA" && name != site+"d.egg-info/PKG-INFO" {
				if err := spoil(filepath.Join(home, name)); err != nil {
					t.Fatal(err)
				}
			}
		}
		env := Read(home)
		// A long description is no damage.
		if wantA := kind == "vast"; (env.Version("a") == "1") != wantA || len(env.Unreadable) != map[bool]int{true: 3, false: 4}[wantA] {
			t.Errorf("%s: got %+v", kind, env)
		}
		b := *env.Find(Pip, "b")
		if place, _ := Origin(home, b); place != "" || env.IsPure(b) || OfProject(system.Linux, home, home+"/p") != nil {
			t.Errorf("%s: something was read from it", kind)
		}
		if found := Discover(system.Linux, home); slices.ContainsFunc(found, func(f Found) bool { return f.Source == "pixi" }) {
			t.Errorf("%s: found %v", kind, found)
		}
		if kind != "vast" {
			if _, err := HashFile(home + "/pyvenv.cfg"); err == nil {
				t.Errorf("a %s was hashed", kind)
			}
		}
	}
}

func TestSetuptoolsOlderForms(t *testing.T) {
	prefix := t.TempDir()
	writeAll(t, prefix, map[string]string{
		site + "My-Lib.egg-link": "HOME/work/src\n../", site + "easy-install.pth": "HOME/work/src\n",
		"work/src/My_Lib.egg-info/PKG-INFO":     "Name: My_Lib\nVersion: 0.3\n",
		"work/src/My_Lib.egg-info/requires.txt": "zipped>=2\n\n[:python_version < \"3\"]\nold\n\n[:os_name == \"posix\"]\nabsent\n\n[dev:os_name == \"posix\"]\npytest\n",
		site + "zipped-1.5-py3.12.egg":          "PK", site + "open-2-py3.12.egg/EGG-INFO/PKG-INFO": "Name: open\nVersion: 2\nRequires-Dist: my-lib\n",
		site + "gone.egg-link": "HOME/gone\n.",
	})
	env := Read(prefix)
	var unmet []string
	for _, one := range env.UnmetRequirements("linux-64") {
		unmet = append(unmet, one.String())
	}
	if want := []string{"my-lib 0.3 needs zipped >=2, not 1.5", "my-lib 0.3 needs absent, which is not installed"}; !slices.Equal(unmet, want) {
		t.Errorf("got %q", unmet)
	}
	lib := *env.Find(Pip, "my-lib")
	if place, editable := Origin(prefix, lib); place != prefix+"/work" || !editable || !lib.Direct {
		t.Errorf("it comes from %q, editable %v", place, editable)
	}
	if want := []string{site + "My-Lib.egg-link", site + "easy-install.pth"}; !slices.Equal(lib.Paths(), want) || lib.Metadata != want[0] {
		t.Errorf("it claims %q and %q", lib.Paths(), lib.Metadata)
	}
	if len(env.Unreadable) != 1 || env.Unreadable[0].Path != site+"gone.egg-link" || env.Version("open") != "2" {
		t.Errorf("got %+v", env)
	}
}

func TestWhatCountsAsAnEdit(t *testing.T) {
	const certificate = "-----BEGIN CERTIFICATE-----\nAA==\n-----END CERTIFICATE-----\n"
	for _, c := range []struct {
		name, content string
		isEdit        bool
	}{
		{"ssl/cacert.pem", certificate + certificate, true}, {site + "pip/_vendor/certifi/cacert.pem", certificate, true},
		{site + "httplib2/cacerts.txt", certificate, true}, {"lib/jvm/lib/security/cacerts", "\x00\x01", true},
		{"ssl/openssl.cnf", "a = b", true}, {site + "matplotlib/mpl-data/matplotlibrc", "backend: agg", true},
		{"share/jupyter/kernels/python3/kernel.json", "{}", true}, {"etc/conda/activate.d/a.sh", "export A=1", true},
		{"ssl/cacert.pem", "", false}, {"ssl/cacert.pem", "junk", false}, {"ssl/cacert.pem", certificate + certificate[:30], false},
		{"etc/jupyter/a.json", "{", false}, {"ssl/openssl.cnf", "\x00\x00", false},
		{site + "certifi/core.py", certificate, false}, {site + "a/config.py", "a = 1", false}, {site + "a.pth", "b", false},
	} {
		prefix := t.TempDir()
		writeAll(t, prefix, map[string]string{c.name: c.content})
		if _, edits := SplitEdits(prefix, []Damage{{Path: c.name, Fault: Resized}}); (len(edits) == 1) != c.isEdit {
			t.Errorf("%s with %q: want edit %v", c.name, c.content, c.isEdit)
		}
	}
}

func TestWhatTheUsersProgramsMayRun(t *testing.T) {
	for name, want := range map[string]bool{
		"urllib3/util/ssl_.py": true, "pip/__init__.py": true, "mlx/lib/mlx.metallib": true, "a/libb.so.2": true, "a.pth": true,
		"pip/_vendor/urllib3/util/ssl_.py": false, "a/style.css": false, "a-1.dist-info/METADATA": false,
	} {
		if MayBeRun(site+name) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
}
