package engine

import (
	"archive/zip"
	"cmp"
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
	"sync/atomic"
	"testing"
	"testing/fstest"

	"metalready/app/job"
	"metalready/app/state"
	"metalready/installer/miniforge"
	"metalready/installer/resolve"
	"metalready/installer/sources"
	"metalready/installer/stack"
	"metalready/installer/tree"
	"metalready/probes/base/child"
	"metalready/probes/base/plainfile"
	"metalready/probes/base/stored"
	"metalready/probes/machine"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/manifest"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/network"
	"metalready/probes/pep508"
	"metalready/probes/proof"
	"metalready/probes/pycode"
	"metalready/probes/pyenv"
)

// The tests of this package run every workflow on real folders, records and transactions.
// Only the resolver, the linker and Python are these small stand-ins.

const site = "lib/python3.12/site-packages"

// universe has every wheel, as "name version" and its requirements, the newest of each first.
var universe = [][]string{
	{"tensorflow 2.19.0", "numpy<2.2"}, {"tensorflow 2.18.1", "numpy<2.1", "six"},
	{"numpy 2.1.0"}, {"numpy 2.0.2"}, {"numpy 2.0.1"}, {"six 1.17.0"}, {"six 1.16.0"},
	{"pandas 3.0.0", "numpy", "dateutil"}, {"pandas 2.3.0", "numpy", "pytz"}, {"dateutil 2.9"}, {"pytz 2025.1"},
	{"humanize 4.9.0"}, {"unimportable 1.0"}, {"scikit-learn 1.7", "numpy"}, {"zarr 3.0", "numpy>=2.1"},
	{"sourceonly 1.0"}, {"tensorflow-cpu 2.18.1"}, {"cv-full 1.0"}, {"cv-headless 1.0"}, {"keras 3.0"}, {"ipykernel 7.0"}, {"certifi 2.0"}, {"certifi 1.0"},
	{"torch 2.16.0"}, {"torch 2.14.1"}, {"torch 2.9.1"}, {"torch 2.6.0"}, {"torch 2.4.1"}, {"torch 2.3.1"}, {"torchvision 0.31.0"},
}

func fileOf(name, version string) lockfile.File {
	return lockfile.File{Name: name, Version: version, File: name + "-" + version + ".whl", Size: 1, SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte(name+version)))}
}

func condaFile(name, version, build string) lockfile.File {
	file := fileOf(name, version+build)
	file.Version, file.Build, file.Subdir = version, build, "noarch"
	return file
}

// world is one user's machine.
type world struct {
	*Engine
	t            *testing.T
	home, prefix string
	check        func(context.Context) error // what a check does besides passing
	built        atomic.Int32
}

func (w *world) must(errs ...error) {
	w.t.Helper()
	if err := errors.Join(errs...); err != nil {
		w.t.Fatal(err)
	}
}

func newWorld(t *testing.T) *world {
	return newWorldIn(t, "")
}

func newWorldIn(t *testing.T, parent string) *world {
	home, err := os.MkdirTemp(parent, "world") // a test's name has characters that conda cannot work under
	t.Cleanup(func() { _ = tree.Remove(home) })
	w := &world{t: t, home: home, prefix: home + "/miniforge3/envs/work", check: func(context.Context) error { return nil }}
	for _, name := range []string{"METALREADY_HOME", "METALREADY_GUARD", "XDG_DATA_HOME", "JUPYTER_DATA_DIR", "CONDA_EXE"} {
		t.Setenv(name, "")
	}
	t.Setenv("HOME", home)
	w.must(err, stored.WriteBytes(home+"/miniforge3/conda-meta/history", nil), stored.WriteBytes(home+"/miniforge3/bin/python", nil))
	w.Engine, err = New()
	w.must(err)
	w.Inspect.Machine = func() machine.Machine { return machine.OfPlatform(machine.IntelLinux) }
	w.Tools = Tools{
		Base: func(_ context.Context, prefix, _ string) (miniforge.Base, error) {
			if !strings.HasPrefix(prefix, home) || !plainfile.Present(prefix+"/bin/python") {
				return miniforge.Base{}, errors.New("it is broken, or not this test's")
			}
			return miniforge.Base{Prefix: prefix}, nil
		},
		InstallBase: func(_ context.Context, _ *job.Job, _ *miniforge.Installer, prefix, _ string) error {
			return errors.Join(linkConda(prefix, condaFile("python", "3.13", "0")), writeAll(prefix, map[string]string{
				"conda-meta/history": "==> then <==\n+conda-forge/noarch::python-3.13-0\n", ".condarc": "channels:\n  - conda-forge\n",
				"envs/.conda_envs_dir_test": "", "pkgs/python-3.13-0/info/index.json": "{}",
			}))
		},
		Pip:      func(context.Context, miniforge.Base) (network.PipSettings, error) { return network.PipSettings{}, nil },
		Resolver: func(context.Context, *job.Job, Supply) Resolver { return w },
		Linker:   func(context.Context, *job.Job, Supply) Linker { return w },
		Verifier: func(*job.Job) Verifier { return python{w} },
	}
	w.release("2.18.1", "numpy 2.0.2", "six 1.17.0")
	return w
}

// release gives the app a stack with that TensorFlow.
func (w *world) release(tensorflow string, others ...string) {
	lock := &lockfile.Lock{Header: stored.Header{Format: lockfile.Format}, Stack: "tensorflow-test", Platform: machine.IntelLinux, UV: new(fileOf("uv", "1"))}
	lock.Conda = []lockfile.File{condaFile("libz", "1.3", "0"), condaFile("python", "3.12.4", "0")}
	for _, wheel := range append(others, "tensorflow "+tensorflow) {
		name, version, _ := strings.Cut(wheel, " ")
		lock.Wheels = append(lock.Wheels, fileOf(name, version))
	}
	encoded, err := stored.Encode(lock)
	w.must(err)
	w.Inspect.Stacks, err = stack.LoadFrom(fstest.MapFS{
		"locks/tensorflow-test.linux-64.json": {Data: encoded},
		"stacks/tensorflow-test.toml": {Data: []byte(`framework = "tensorflow"
			[[variant]]
			lock = "linux-64"
			platform = "linux-64"
			device = "CPU"
			guard = true
			conda = ["python=3.12"]
			pypi = ["tensorflow==` + tensorflow + `", "numpy"]`)},
	})
	w.must(err)
}

// Resolve takes for each package the version that is there if that fits, else the newest that does.
func (w *world) Resolve(_ context.Context, input resolve.Input) (*resolve.Result, error) {
	lock, installed := input.Previous.Clone(), cmp.Or(input.Installed, &pyenv.Env{})
	lock.Wheels, lock.Conda = nil, slices.DeleteFunc(lock.Conda, func(f lockfile.File) bool { return f.Name == "ffmpeg" || f.Name == "sox" })
	var conflicts resolve.Conflicts
	var meet func(line string) bool
	meet = func(line string) bool {
		wanted, _ := pep508.Parse(line)
		limit, _ := input.Spec.Limit(wanted.Name)
		if have := lock.Find(pyenv.Pip, wanted.Name); have != nil {
			return pep508.Meets(have.Version, wanted.Specifier)
		}
		if built := cmp.Or((&lockfile.Lock{Wheels: input.Built}).Find(pyenv.Pip, wanted.Name), input.Previous.Find(pyenv.Pip, wanted.Name)); built != nil && built.Built {
			lock.Wheels = append(lock.Wheels, *built)
			return true
		}
		preferred := cmp.Or(input.Prefer[wanted.Name], installed.Version(wanted.Name), input.Previous.Version(wanted.Name))
		var chosen []string
		for _, wheel := range universe {
			name, version, _ := strings.Cut(wheel[0], " ")
			stays := version == preferred && !slices.ContainsFunc(input.Upgrade, spec.Named(pyenv.Pip, name).Same)
			if name == wanted.Name && pep508.Meets(version, wanted.Specifier) && pep508.Meets(version, limit.Specifier) && (chosen == nil || stays) {
				chosen = wheel
			}
		}
		if chosen == nil {
			return false
		}
		file := fileOf(wanted.Name, strings.Fields(chosen[0])[1])
		if file.Name == "sourceonly" {
			file = lockfile.File{Name: file.Name, Version: file.Version, Built: true}
		}
		lock.Wheels = append(lock.Wheels, file)
		return !slices.ContainsFunc(chosen[1:], func(need string) bool { return !meet(need) })
	}
	for _, request := range slices.Concat(input.Spec.Stack, input.Spec.Asked) {
		unbuilt := request.Direct && input.Built == nil && input.Previous.Find(pyenv.Pip, request.Name) == nil
		if request.Manager == pyenv.Conda && lock.Find(pyenv.Conda, request.Name) == nil {
			lock.Conda = append(lock.Conda, condaFile(request.Name, "7.1", "0"))
		} else if request.Manager == pyenv.Pip && !unbuilt && !meet(request.Requirement()) {
			conflicts = append(conflicts, resolve.Conflict{Kind: resolve.Incompatible, Name: request.Name, Request: request.Line})
		}
	}
	if conflicts != nil && !input.Loose {
		return nil, conflicts
	}
	for _, conflict := range conflicts {
		input.Spec = input.Spec.Without(spec.Named(pyenv.Pip, conflict.Name))
	}
	return &resolve.Result{Lock: lock, Spec: input.Spec, Fitted: resolve.Fitted{Left: conflicts}}, nil
}

func (w *world) Fetch(context.Context, []lockfile.File) error { return nil }

func (w *world) Create(ctx context.Context, lock *lockfile.Lock, prefix, _ string) error {
	return errors.Join(w.LinkConda(ctx, lock, prefix, ""), w.InstallWheels(ctx, lock, lock.Wheels, prefix, prefix, ""))
}

func (w *world) LinkConda(_ context.Context, lock *lockfile.Lock, prefix, _ string) (err error) {
	for _, file := range lock.Conda {
		err = errors.Join(err, linkConda(prefix, file))
	}
	return err
}

func (w *world) StandAlone(_ context.Context, lock *lockfile.Lock, _ string) (bool, error) {
	return lock.Find(pyenv.Conda, "ffmpeg") == nil, nil
}

func linkConda(prefix string, file lockfile.File) error {
	files := map[string]string{"bin/" + file.Name: "#!" + prefix + " " + file.Version + file.Build}
	record := map[string]any{"name": file.Name, "version": file.Version, "build": file.Build, "files": []string{"bin/" + file.Name}}
	content := files["bin/"+file.Name]
	record["paths_data"] = map[string]any{"paths": []map[string]any{{"_path": "bin/" + file.Name, "path_type": "hardlink", "sha256": fmt.Sprintf("%x", sha256.Sum256([]byte(content)))}}}
	switch file.Name {
	case "python":
		if file.Version == "3.12.4" { // the real locks have no such library
			record["depends"] = []string{"libz >=1.2"}
		}
	case "ffmpeg": // its script leaves a file that no package owns
		files["bin/.ffmpeg-post-link.sh"], files["share/ffmpeg.cache"], files[".messages.txt"] = "", "generated", "done"
		record["files"] = []string{"bin/ffmpeg", "bin/.ffmpeg-post-link.sh"}
	}
	encoded, _ := json.Marshal(record)
	return errors.Join(writeAll(prefix, files), writeAll(prefix, map[string]string{"conda-meta/" + file.Name + "-" + file.Version + "-" + file.Build + ".json": string(encoded)}))
}

func writeAll(root string, files map[string]string) error {
	for name, content := range files {
		path := filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
			return err
		}
	}
	return nil
}

func (w *world) InstallWheels(_ context.Context, _ *lockfile.Lock, files []lockfile.File, _, into, _ string) (err error) {
	for _, file := range files {
		err = errors.Join(err, installWheel(into, file.Name, file.Version))
	}
	return err
}

const certificate = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n"

func installWheel(prefix, name, version string) error {
	stem := strings.ReplaceAll(name, "-", "_")
	module := cmp.Or(map[string]string{"tensorflow-cpu": "tensorflow", "cv-full": "cv", "cv-headless": "cv"}[name], stem)
	info := stem + "-" + version + ".dist-info/"
	files := map[string]string{module + "/__init__.py": name + version, module + "/deep/v" + version + ".py": "", info + "METADATA": "Name: " + name + "\nVersion: " + version + "\n"}
	if at := slices.IndexFunc(universe, func(wheel []string) bool { return wheel[0] == name+" "+version }); at >= 0 {
		for _, need := range universe[at][1:] {
			files[info+"METADATA"] += "Requires-Dist: " + need + "\n"
		}
	}
	if name == "certifi" {
		files["certifi/cacert.pem"] = certificate
	}
	record := info + "RECORD,,\n"
	for _, path := range slices.Sorted(maps.Keys(files)) {
		record += fmt.Sprintf("%s,sha256=%x,%d\n", path, sha256.Sum256([]byte(files[path])), len(files[path]))
	}
	files[info+"RECORD"] = record
	return writeAll(filepath.Join(prefix, site), files)
}

// BuildWheel gives another file each time, as real builds do.
func (w *world) BuildWheel(_ context.Context, _ *lockfile.Lock, request spec.Request, _ string) (lockfile.File, error) {
	if strings.Contains(request.Line, "unbuildable") {
		return lockfile.File{}, report.NewProblem(report.BuildFailed, "It could not be built", "fatal: no such repository", "")
	}
	file, path := fileOf(cmp.Or(request.Name, filepath.Base(request.Line)), "1.0"), w.home+"/built.whl"
	err := os.WriteFile(path, fmt.Append(nil, w.built.Add(1)), 0o644)
	if file.Built = true; err == nil {
		file.SHA256, file.Size, err = w.Inspect.Store().Put(path)
	}
	return file, err
}

type python struct{ *world }

func (python) Try(_ context.Context, _, code string) error {
	if strings.Contains(code, "unimportable") {
		return &child.Error{ExitStatus: 1, Tail: "ImportError: cannot import name 'x'"}
	}
	return nil
}

func (python) ImportFramework(_ context.Context, prefix string, _ *manifest.Manifest) ([]report.Finding, error) {
	if plainfile.Present(filepath.Join(prefix, site, "sitecustomize.py")) {
		return []report.Finding{report.Broken(report.PythonError, "It cannot be imported", "", "")}, nil
	}
	return nil, nil
}

// TryNames knows that pandas lost Panel in 3 and torch lost olden in 2.7, and that humanize imports certifi without saying so.
func (python) TryNames(_ context.Context, prefix string, names []pycode.Taken, _ bool) (outcomes []proof.Outcome, _ error) {
	env := pyenv.Read(prefix)
	for _, name := range names {
		var outcome proof.Outcome
		switch top := pycode.Top(name.Module); {
		case name.Source != "":
		case env.Version(top) == "":
			outcome = proof.Outcome{Error: "ModuleNotFoundError", Missing: top}
		case top == "humanize" && env.Version("certifi") == "":
			outcome = proof.Outcome{Error: "ModuleNotFoundError", Missing: "certifi", Through: []string{top}}
		case name.Whole == "pandas.Panel" && env.Version(top) == "3.0.0", name.Whole == "pandas.Never",
			name.Whole == "torch.olden" && pep508.Meets(env.Version(top), ">=2.7"), name.Whole == "torch.never":
			outcome = proof.Outcome{Error: "there is no " + name.Whole, Lacks: name.Whole}
		}
		outcomes = append(outcomes, outcome)
	}
	return outcomes, nil
}

func (w *world) LookInto(context.Context, string, string, sources.Target) (*zip.Reader, error) {
	return nil, os.ErrNotExist
}

func (p python) Check(ctx context.Context, _ *state.Record, _ *proof.Proof) (*report.Report, error) {
	return report.New(report.Pass, "It trains."), p.check(ctx)
}

// Releases offers the universe, with a wheel of each for any machine.
func (w *world) Releases(_ context.Context, names []string) (map[string][]sources.Release, error) {
	offers := map[string][]sources.Release{}
	for _, wheel := range universe {
		if name, version, _ := strings.Cut(wheel[0], " "); slices.Contains(names, name) {
			offers[name] = append(offers[name], sources.Release{Version: version, Wheels: []string{"x-1-py312-none-any.whl"}})
		}
	}
	return offers, nil
}

func (w *world) Notes() []string { return nil }
