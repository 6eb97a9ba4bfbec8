package pyenv

import (
	"encoding/csv"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"metalready/probes/base/stored"
	"metalready/probes/base/system"
	_ "metalready/probes/sharedtest/seeded"
)

func TestDiscover(t *testing.T) {
	home := t.TempDir()
	for _, name := range []string{"XDG_DATA_HOME", "PYENV_ROOT", "MAMBA_ROOT_PREFIX", "JUPYTER_DATA_DIR"} {
		t.Setenv(name, "")
	}
	want := map[string]string{
		"miniforge3": "Miniforge", "miniforge3/envs/a": "Miniforge", "opt/anaconda3": "Anaconda", "miniconda3": "Miniconda", "micromamba/envs/b": "micromamba",
		"listed here": "conda", ".pyenv/versions/3.12.1": "pyenv", "venv-metal": "Apple's instructions", "project/.venv": "Jupyter kernel K",
	}
	files := map[string]string{
		".conda/environments.txt":                    "\ufeff" + home + "/listed here\r\n" + home + "/gone\n" + home + "/miniforge3/\n",
		".local/share/jupyter/kernels/k/kernel.json": `{"display_name":"K","argv":["` + home + `/project/.venv/bin/python"]}`,
		"never/walked/conda-meta/history":            "",
	}
	for prefix := range want {
		files[prefix+"/conda-meta/history"] = ""
	}
	for name, content := range files {
		if err := stored.WriteBytes(filepath.Join(home, name), []byte(content)); err != nil {
			t.Fatal(err)
		}
	}
	got := map[string]string{}
	for _, found := range Discover(system.Linux, home) {
		got[strings.TrimPrefix(found.Prefix, home+"/")] += found.Source
	}
	maps.DeleteFunc(got, func(prefix, _ string) bool { return filepath.IsAbs(prefix) })
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestCondaMatchSpecs(t *testing.T) {
	pkg := &Package{Version: "3.12.4", Build: "h1_cp312"}
	for spec, refused := range map[string]bool{
		"3.12.*": false, "3.12": false, "3.1.*": true, ">=3.10,<3.12.0a0": true, "<3|>=3.12.*": false, "3.12.* *_cp312": false, "* *_pypy": true, "!=3.12.*": true,
	} {
		if CondaRefuses(strings.Fields(spec), pkg) != refused {
			t.Errorf("%s: want refused %v", spec, refused)
		}
	}
}

func TestOddVersionsMeetTheirOwnSpecs(t *testing.T) {
	for version, spec := range map[string]string{
		"2025.11.05": "2025.11.05", "2023.09.01": "2023.09.*", "21.03.0": "~=21.03.0", "2.0.0.beta14": "2.0.0.beta14.*", "1.100.0": "1.100.*",
	} {
		if CondaRefuses([]string{spec}, &Package{Version: version}) || !CondaRefuses([]string{spec}, &Package{Version: "1.10.0"}) {
			t.Errorf("%s should take %s, and not 1.10.0", spec, version)
		}
	}
}

func TestRecordsRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name, size := rapid.StringMatching(`[a-z][a-zé ,"']{0,12}`).Draw(t, "name"), rapid.Int64Min(0).Draw(t, "size")
		var text strings.Builder
		writer := csv.NewWriter(&text)
		writer.UseCRLF = rapid.Bool().Draw(t, "crlf")
		_ = writer.WriteAll([][]string{{name, "sha256=q80", strconv.FormatInt(size, 10)}, {"../../../../../etc/passwd", "", ""}})
		files, err := parseRecord([]byte(text.String()), "lib/site")
		if diff := cmp.Diff([]File{{Path: "lib/site/" + name, Size: size, SHA256: "abcd"}}, files); diff != "" || err != nil {
			t.Fatal(diff, err)
		}
	})
}

func TestAPipeInPlaceOfMetadataIsDamageNotAHang(t *testing.T) {
	prefix := t.TempDir()
	if err := errors.Join(os.Mkdir(prefix+"/conda-meta", 0o755), syscall.Mkfifo(prefix+"/conda-meta/x-1-0.json", 0o644)); err != nil {
		t.Fatal(err)
	}
	if env := Read(prefix); len(env.Unreadable) != 1 {
		t.Errorf("got %+v", env)
	}
}

func FuzzMetadata(f *testing.F) {
	f.Add([]byte("Name: a\nVersion: 1\nRequires-Dist: a[b]>=1; extra == 'b'\n\nName: c"))
	f.Add([]byte("a.py,sha256=AA,1\n../x,,\n"))
	f.Add([]byte(`{"name":"a","version":"1","depends":["a >=1,<2|3.* [x"],"files":["../x","b"],"paths_data":{"paths":[{"_path":"b"}]}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		conda, _ := parseCondaRecord(data, "x")
		files, _ := parseRecord(data, "lib")
		for _, file := range append(files, conda.Files...) {
			if !filepath.IsLocal(file.Path) {
				t.Errorf("%q is outside the environment", file.Path)
			}
		}
		(&Env{Python: "3.12.1", Packages: []Package{conda, ParseMetadata(data)}}).UnmetRequirements("osx-arm64")
	})
}

func TestOnlyAMacHasProtectedFoldersAndKernelsInLibrary(t *testing.T) {
	home := t.TempDir()
	t.Setenv("XDG_DATA_HOME", "")
	t.Setenv("JUPYTER_DATA_DIR", "")
	unseen := home + "/Documents/thesis/env" // not there, which only a look would show
	if err := stored.WriteBytes(home+"/.conda/environments.txt", []byte(unseen+"\n")); err != nil {
		t.Fatal(err)
	}
	for on, kernels := range map[system.System]string{system.Mac: "/Library/Jupyter/kernels", system.Linux: "/.local/share/jupyter/kernels"} {
		if listed := slices.Contains(Discover(on, home), Found{unseen, "conda"}); listed != (on == system.Mac) {
			t.Errorf("%s: listed is %v", on, listed)
		}
		if got := KernelFolders(on, home)[0]; got != home+kernels {
			t.Errorf("%s: kernels go to %s", on, got)
		}
	}
}

func TestModules(t *testing.T) {
	for name, c := range map[string][2]string{
		"pillow":               {"PIL/__init__.py PIL/Image.py pillow.libs/a.so", "PIL"},
		"matplotlib":           {"matplotlib/__init__.py mpl_toolkits/mplot3d/__init__.py pylab.py", "matplotlib"},
		"google-cloud-storage": {"google/cloud/storage/__init__.py google/cloud/storage/x/__init__.py", "google.cloud.storage"},
		"pyyaml":               {"_yaml/__init__.py yaml/__init__.py tests/__init__.py", "yaml"},
		"ujson":                {"ujson.cpython-312-darwin.so", "ujson"},
		"data":                 {"data/file.csv", ""},
	} {
		pkg := Package{Name: name}
		for _, file := range strings.Fields(c[0]) {
			pkg.Files = append(pkg.Files, File{Path: "lib/python3.12/site-packages/" + file})
		}
		if got := strings.Join(pkg.Modules(), " "); got != c[1] {
			t.Errorf("%s gave %q", name, got)
		}
	}
}
