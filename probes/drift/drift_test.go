package drift

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"metalready/probes/base/lists"
	"metalready/probes/base/stored"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/manifest"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/pyenv"
)

const site = "lib/python3.12/site-packages/"

type folder struct {
	t      *testing.T
	prefix string
}

func (f folder) write(name, content string) {
	if err := stored.WriteBytes(filepath.Join(f.prefix, name), []byte(content)); err != nil {
		f.t.Fatal(err)
	}
}

// pip replaces whatever version is there, as pip does also to conda's.
func (f folder) pip(name, version, requires string) {
	old, _ := filepath.Glob(filepath.Join(f.prefix, site, name+"[.\\-]*"))
	for _, path := range old {
		_ = os.RemoveAll(path)
	}
	if version != "" {
		info := name + "-" + version + ".dist-info/"
		f.write(site+name+".py", version)
		f.write(site+info+"METADATA", "Name: "+name+"\nVersion: "+version+"\nRequires-Dist: "+requires+"\n")
		f.write(site+info+"RECORD", fmt.Sprintf("%s.py,sha256=%x,%d\n%sMETADATA,,\n", name, sha256.Sum256([]byte(version)), len(version), info))
	}
}

func (f folder) conda(name, version string, files ...string) {
	list, _ := json.Marshal(files)
	f.write("conda-meta/"+name+"-"+version+"-0.json", fmt.Sprintf(`{"name":%q,"version":%q,"build":"0","files":%s}`, name, version, list))
}

func sealedFolder(t *testing.T) (folder, *manifest.Manifest) {
	f := folder{t, t.TempDir()}
	f.write(History, "")
	f.write("bin/dot", "")
	f.conda("python", "3.12.4")
	f.conda("graphviz", "12", "bin/dot")
	f.pip("setuptools", "80", "")
	f.conda("setuptools", "80", site+"setuptools.py", site+"setuptools-80.dist-info/METADATA", site+"setuptools-80.dist-info/RECORD")
	f.pip("torch", "2.0", "numpy<3")
	f.pip("numpy", "2.0", "")
	f.pip("graphviz", "0.20", "")
	packages, err := manifest.Seal(t.Context(), f.prefix, pyenv.Read(f.prefix).Owners())
	if err != nil {
		t.Fatal(err)
	}
	return f, &manifest.Manifest{
		Packages: packages, Lock: &lockfile.Lock{Platform: "linux-64", Conda: []lockfile.File{{Name: "python", Version: "3.12.4"}}, Wheels: []lockfile.File{{Name: "numpy", Version: "2.0"}}},
		Spec: &spec.Spec{Protected: []spec.Limit{{Name: "torch", Specifier: "==2.0"}, {Name: "setuptools", Specifier: "<81"}}},
	}
}

func TestWhatIsAFaultAndWhatIsTheUsersBusiness(t *testing.T) {
	for want, change := range map[string]func(folder){
		"":                                       func(folder) {},
		"changed by hand: numpy is 2.1, not 2.0": func(f folder) { f.pip("numpy", "2.1", "") },
		"changed by hand: graphviz is 0.21, not 0.20":        func(f folder) { f.pip("graphviz", "0.21", "") },
		"changed by hand: setuptools is 75, not 80 0":        func(f folder) { f.pip("setuptools", "75", "") },
		"changed by hand: graphviz 0.20 was removed":         func(f folder) { f.pip("graphviz", "", "") },
		"added by pip: x 1":                                  func(f folder) { f.pip("x", "1", "") },
		"FAULT setuptools is 82, not 80 0":                   func(f folder) { f.pip("setuptools", "82", "") },
		"FAULT torch is 2.1, not 2.0":                        func(f folder) { f.pip("torch", "2.1", "") },
		"FAULT numpy is 3.0, not 2.0":                        func(f folder) { f.pip("numpy", "3.0", "") },
		"FAULT numpy is 2.2, not 2.0":                        func(f folder) { f.pip("numpy", "2.2", "absent") },
		"FAULT numpy 2.0 was removed":                        func(f folder) { f.pip("numpy", "", "") },
		"FAULT numpy is 2.1 0, not 2.0":                      func(f folder) { f.conda("numpy", "2.1", site+"numpy.py") },
		"FAULT altered: " + site + "numpy.py":                func(f folder) { f.write(site+"numpy.py", "2.O") },
		"FAULT numpy is 2.1, not 2.0; torch 2.0 was removed": func(f folder) { f.pip("numpy", "2.1", ""); f.pip("torch", "", "") },
	} {
		f, sealed := sealedFolder(t)
		change(f)
		d, err := Of(t.Context(), pyenv.Read(f.prefix), sealed, true)
		got := strings.Join(d.Lines(), "; ")
		if !d.Healthy() {
			got = "FAULT " + got
		}
		if got != want || err != nil {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}

// Format 1 stored the digest of a comparison to which every move was a fault.
func TestTheDigestDoesNotDependOnTheSpec(t *testing.T) {
	f, sealed := sealedFolder(t)
	f.pip("numpy", "2.1", "")
	d, err := Of(t.Context(), pyenv.Read(f.prefix), sealed, true)
	if want := fmt.Sprintf("%x", sha256.Sum256([]byte("numpy is 2.1, not 2.0"))); d.Digest() != want || err != nil {
		t.Error(d.Digest(), err)
	}
}

func TestStraysAreOnlyTheUsersFiles(t *testing.T) {
	f, sealed := sealedFolder(t)
	f.pip("x", "1", "")
	for _, name := range []string{"notes.txt", site + "__pycache__/numpy.cpython-312.pyc", site + "__pycache__/x.cpython-312.pyc", manifest.GuardOff} {
		f.write(name, "")
	}
	d, err := Of(t.Context(), pyenv.Read(f.prefix), sealed, false)
	if strays := d.Strays(f.prefix); !slices.Equal(strays, []string{"notes.txt"}) || err != nil {
		t.Error(strays, err)
	}
	if bytecode := BytecodeOf(f.prefix, []string{site + "x.py"}); !slices.Equal(bytecode, []string{site + "__pycache__/x.cpython-312.pyc"}) {
		t.Error(bytecode)
	}
}

func TestACompanysCertificateIsNoFaultAndIsNamedBeforeItGoes(t *testing.T) {
	const certificate = "-----BEGIN CERTIFICATE-----\nAA==\n-----END CERTIFICATE-----\n"
	for want, change := range map[string]func(folder){
		"pass files-edited":                     func(folder) {},
		"fail files-altered, pass files-edited": func(f folder) { f.write(site+"numpy.py", "broken") },
		"fail files-missing, warn files-edited": func(f folder) { _ = os.Remove(f.prefix + "/bin/rehash") },
		"warn files-altered, warn files-edited": func(f folder) { f.write("share/notes.txt", "mine") },
		"fail files-altered":                    func(f folder) { f.write("ssl/cacert.pem", "") },
	} {
		f, sealed := sealedFolder(t)
		files := []string{"ssl/cacert.pem", "bin/rehash", "share/notes.txt"}
		for _, name := range files {
			f.write(name, certificate)
		}
		f.conda("ca-certificates", "1", files...)
		sealed.Packages, _ = manifest.Seal(t.Context(), f.prefix, pyenv.Read(f.prefix).Owners())
		f.write("ssl/cacert.pem", certificate+certificate)
		change(f)
		d, err := Of(t.Context(), pyenv.Read(f.prefix), sealed, true)
		got := strings.Join(lists.Map(d.Findings(), func(f report.Finding) string { return string(f.Severity) + " " + f.ID }), ", ")
		if got != want || err != nil || d.Healthy() != strings.HasPrefix(want, "pass") {
			t.Errorf("got %q, healthy %v, %v; want %q", got, d.Healthy(), err, want)
		}
	}
}
