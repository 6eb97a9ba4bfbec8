package reconcile

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"metalready/installer/txn"
	"metalready/probes/base/progress"
	"metalready/probes/base/stored"
	"metalready/probes/belongings"
	"metalready/probes/diagnose"
	"metalready/probes/drift"
	"metalready/probes/dyld"
	"metalready/probes/machine"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/manifest"
	"metalready/probes/model/spec"
	"metalready/probes/openmp"
	"metalready/probes/pyenv"
	"metalready/probes/sharedtest"
)

const site = "lib/python3.12/site-packages/"

func bundling(folder string, symbols ...string) map[string]sharedtest.Dylib {
	return map[string]sharedtest.Dylib{
		folder + "/libomp.dylib": {Name: "/" + folder + "/libomp.dylib", Exports: symbols},
		folder + "/user.so":      {Needs: "@loader_path/libomp.dylib", Imports: symbols},
	}
}

var madeUp = map[string]map[string]sharedtest.Dylib{
	"python":       {"bin/python": {Rpath: "@loader_path/../lib"}},
	"llvm-openmp":  {"lib/libomp.dylib": {Name: "@rpath/libomp.dylib", Exports: []string{"_fork", "_newer"}}},
	"torch":        bundling("torch/lib", "_fork"),
	"scikit-learn": bundling("sklearn/.dylibs", "_fork"),
	"faiss-cpu":    bundling("faiss/.dylibs", "_fork", "_newer"),
	"odd":          bundling("odd", "_other"),
	"lightgbm":     {"lightgbm/user.dylib": {Needs: "@rpath/libomp.dylib", Rpath: "/opt/homebrew/opt/libomp/lib", Imports: []string{"_fork"}}},
	"six":          {"six.so": {}},
}

// mac is an environment for Apple silicon that real transactions change.
type mac struct {
	t            *testing.T
	prefix, kept string
	now, before  *manifest.Manifest
	install      func(file lockfile.File, into string) error
}

func newMac(t *testing.T) *mac {
	home, err := filepath.EvalSymlinks(t.TempDir())
	m := &mac{t: t, prefix: home + "/envs/work", install: installMadeUp}
	m.must(err)
	return m
}

func (m *mac) must(errs ...error) {
	m.t.Helper()
	if err := errors.Join(errs...); err != nil {
		m.t.Fatal(err)
	}
}

func installMadeUp(file lockfile.File, into string) (err error) {
	if file.Manager() == pyenv.Pip {
		into = filepath.Join(into, site)
	}
	record := ""
	for name, library := range madeUp[file.Name] {
		content := []byte(library.String())
		record += fmt.Sprintf("%s,sha256=%x,%d\n", name, sha256.Sum256(content), len(content))
		err = errors.Join(err, stored.WriteBytes(filepath.Join(into, name), content))
	}
	if file.Manager() == pyenv.Conda {
		listed, _ := json.Marshal(map[string]any{"name": file.Name, "version": file.Version, "files": slices.Sorted(maps.Keys(madeUp[file.Name]))})
		return errors.Join(err, stored.WriteBytes(into+"/conda-meta/"+file.Name+"-"+file.Version+"-0.json", listed))
	}
	info := strings.ReplaceAll(file.Name, "-", "_") + "-" + file.Version + ".dist-info/"
	return errors.Join(err, stored.WriteBytes(into+"/"+info+"METADATA", []byte("Name: "+file.Name+"\nVersion: "+file.Version+"\n")),
		stored.WriteBytes(into+"/"+info+"RECORD", []byte(record+info+"METADATA,,\n"+info+"RECORD,,\n")))
}

func (m *mac) Fetch(context.Context, []lockfile.File) error { return nil }

func (m *mac) Create(ctx context.Context, lock *lockfile.Lock, prefix, _ string) error {
	return m.InstallWheels(ctx, lock, lock.Packages(), prefix, prefix, "")
}

func (m *mac) LinkConda(ctx context.Context, lock *lockfile.Lock, prefix, _ string) error {
	return m.InstallWheels(ctx, lock, lock.Conda, prefix, prefix, "")
}

func (m *mac) StandAlone(context.Context, *lockfile.Lock, string) (bool, error) { return true, nil }

func (m *mac) InstallWheels(_ context.Context, _ *lockfile.Lock, files []lockfile.File, _, into, _ string) (err error) {
	for _, file := range files {
		err = errors.Join(err, m.install(file, into))
	}
	return err
}

func (m *mac) drift() *drift.Drift {
	d, err := drift.Of(m.t.Context(), pyenv.Read(m.prefix), m.now, true)
	m.must(err)
	return d
}

func (m *mac) transact(work func(*txn.Txn) error) {
	m.t.Helper()
	t, err := txn.Manager{Journal: filepath.Join(m.prefix, "../../journal.json")}.Begin(txn.Intent{Target: m.prefix, InPlace: m.now != nil})
	m.must(err)
	m.must(work(t))
	m.must(t.Commit(txn.Effects{}))
	m.kept = t.Aside()
}

// become changes it to hold these packages, each a name or name==version.
func (m *mac) become(packages string) {
	m.t.Helper()
	lock := &lockfile.Lock{Platform: machine.AppleSiliconMac, UV: &lockfile.File{}}
	for _, word := range strings.Fields("python==3.12.1 " + packages) {
		name, version, _ := strings.Cut(word, "==")
		if version == "" {
			version = "9"
		}
		file := lockfile.File{Name: name, Version: version, SHA256: word}
		if name == "python" || name == openmp.CondaPackage {
			file.Subdir = lock.Platform
			lock.Conda = append(lock.Conda, file)
		} else {
			lock.Wheels = append(lock.Wheels, file)
		}
	}
	plan, next := Fresh(lock), &manifest.Manifest{Spec: &spec.Spec{}}
	if m.now != nil {
		plan = Compare(lock, m.now, m.drift())
	}
	m.transact(func(t *txn.Txn) error {
		return Site{Linker: m, Sink: progress.Discard, Txn: t, Before: m.now}.Apply(m.t.Context(), plan, next)
	})
	m.before, m.now = m.now, next
}

func (m *mac) undo() {
	patch, _, err := Reverse(m.kept, pyenv.Read(m.prefix), m.now)
	m.must(err)
	m.transact(func(t *txn.Txn) error { return t.Swap(patch) })
	m.before, m.now = m.now, m.before
}

// loaded names the libraries that the packages get, after making sure that each has their symbols.
func (m *mac) loaded() string {
	m.t.Helper()
	users, err := openmp.Users(m.t.Context(), pyenv.Read(m.prefix).Owners(), machine.ARM64, func(pyenv.Package) string { return m.prefix })
	m.must(err)
	found := map[string]bool{}
	for _, user := range users {
		library := (&dyld.Process{Arch: machine.ARM64, Executable: m.prefix + "/bin/python"}).Locate(user.Image, user.Dependency())
		symbols, err := user.Imports(user.Dependency())
		if err != nil || library == nil || !library.DefinesAll(symbols) {
			m.t.Fatalf("%s would not load: %v", user.Path, err)
		}
		found[strings.TrimPrefix(strings.TrimPrefix(library.Path, m.prefix+"/"), site)] = true
	}
	return strings.Join(slices.Sorted(maps.Keys(found)), " ")
}

// expect also requires that nothing looks damaged, or like a file of the user's.
func (m *mac) expect(libraries string) {
	m.t.Helper()
	if got := m.loaded(); got != libraries {
		m.t.Fatalf("they load %q, want %q", got, libraries)
	}
	yours, err := belongings.InState(m.t.Context(), m.prefix, m.now)
	m.must(err)
	if d := m.drift(); !d.Healthy() || len(yours.Files) > 0 {
		m.t.Fatalf("drift %v, strays %v", d.Lines(), yours.Files)
	}
	warnings := diagnose.UnsharedOpenMP(m.t.Context(), pyenv.Read(m.prefix), machine.AppleSiliconMac)
	if len(warnings) > 0 != strings.Contains(libraries, " ") {
		m.t.Fatalf("doctor says %+v", warnings)
	}
}

const (
	ownTorch    = "torch/lib/libomp.dylib"
	sharedTorch = manifest.SpareLibraries + "/torch/lib/libomp.dylib"
	sharedFaiss = manifest.SpareLibraries + "/faiss/.dylibs/libomp.dylib"
)

func TestEveryChangeAndItsUndoLeaveOneOpenMPLibrary(t *testing.T) {
	m := newMac(t)
	m.become("torch")
	previous := ownTorch
	m.expect(previous)
	for _, step := range []struct{ packages, library string }{
		{"torch scikit-learn", sharedTorch},
		{"torch scikit-learn six", sharedTorch},
		{"torch scikit-learn faiss-cpu", sharedFaiss}, // torch's lacks a symbol
		{"torch scikit-learn faiss-cpu==10", sharedFaiss},
		{"torch scikit-learn faiss-cpu lightgbm llvm-openmp", openmp.CondaLibrary},
		{"torch scikit-learn", sharedTorch},
		{"scikit-learn", "sklearn/.dylibs/libomp.dylib"},
		{"torch odd", "odd/libomp.dylib " + ownTorch}, // neither can serve the other
	} {
		m.become(step.packages)
		m.expect(step.library)
		_, err := os.Stat(filepath.Join(m.prefix, site, openmp.PreloadFile))
		if preloads := err == nil; preloads != strings.Contains(step.packages, "lightgbm") {
			t.Errorf("%s: preloading is %v", step.packages, preloads)
		}
		m.undo()
		m.expect(previous)
		m.undo()
		m.expect(step.library)
		previous = step.library
	}
}

func TestRepairRestoresTheSharedLibrary(t *testing.T) {
	const packages = "torch faiss-cpu scikit-learn"
	for name, harm := range map[string]func(prefix string) error{
		"the library is gone": func(prefix string) error { return os.Remove(filepath.Join(prefix, sharedFaiss)) },
		"a link is gone":      func(prefix string) error { return os.Remove(filepath.Join(prefix, site, ownTorch)) },
		"pip put a copy back": func(prefix string) error {
			return os.Rename(filepath.Join(prefix, sharedTorch), filepath.Join(prefix, site, ownTorch))
		},
	} {
		m := newMac(t)
		m.become(packages)
		m.must(harm(m.prefix))
		if m.drift().Healthy() {
			t.Errorf("%s, unnoticed", name)
		}
		m.become(packages)
		m.expect(sharedFaiss)
	}
}

func (m *mac) removeByHand(manager, name string) {
	pkg := pyenv.Read(m.prefix).Find(manager, name)
	for _, file := range append(pkg.Paths(), pkg.Metadata) {
		m.must(os.RemoveAll(filepath.Join(m.prefix, file)))
	}
}

func TestWhatIsDoneByHandLeavesNoDanglingLinkUnnoticed(t *testing.T) {
	m := newMac(t)
	m.become("torch scikit-learn")
	link := filepath.Join(m.prefix, site, "sklearn/.dylibs/libomp.dylib")
	m.must(os.Remove(link), os.Symlink("../../torch/lib/libomp.dylib", link)) // as some packages do by themselves
	m.expect(sharedTorch)

	m = newMac(t)
	m.become("torch scikit-learn")
	m.removeByHand(pyenv.Pip, "torch")
	m.expect(sharedTorch)

	m = newMac(t)
	m.become("torch llvm-openmp")
	m.removeByHand(pyenv.Conda, openmp.CondaPackage)
	if m.drift().Healthy() {
		t.Error("the library is gone, unnoticed")
	}
}
