package resolve

import (
	"errors"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"metalready/installer/miniforge"
	"metalready/installer/sources"
	"metalready/installer/stack"
	"metalready/installer/store"
	"metalready/installer/wheels"
	"metalready/probes/base/progress"
	"metalready/probes/base/stored"
	"metalready/probes/machine"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/spec"
	"metalready/probes/pep508"
	"metalready/probes/pyenv"
	"metalready/probes/sharedtest"
)

// published is a small index. A name that ends in .tar.gz has only source.
var published = map[string][]string{
	"framework-1.0": {"numpy>=1,!=1.2,!=1.5,<2.1", "wrapt"}, "framework-2.0": {"numpy"},
	"numpy-2.0": nil, "numpy-2.0.5": nil, "numpy-2.1": nil, "wrapt-1.0": nil, "wrapt-1.5": nil, "wrapt-2.0": nil,
	"plain-1.0": {"numpy"}, "plain-2.0rc1": nil,
	"mover-1.0": nil, "mover-2.0": {"wrapt>=1.5,<2"},
	"held-1.0": nil, "held-2.0": {"numpy>=2.1"},
	"hydra-0.11": nil, "hydra-1.3": {"antlr==4.9.*"}, "antlr-4.9.3.tar.gz": {"plain"}, "antlr-4.13": nil,
	"old-1.0": {"wrapt<1.5"}, "old-1.1": {"wrapt<2"}, "old-1.2": {"wrapt"}, "old-9.0": {"wrapt"},
	"young-1.0": {"numpy"}, "young-2.0": {"numpy"}, "young-3.0": {"numpy>=2.1"}, "young-4.0": {"numpy>=2.1"},
	"never-1.0": {"numpy>=2.1"}, "late-1.0.tar.gz": {"COMPILED"}, "late-1.1": nil, "late-2.0": nil,
	"scipy-1.14.1": nil, "scipy-1.15.2": nil, "scipy-1.15.3": nil, "stats-1.0": {"scipy"}, "strict-1.0": {"scipy>=1.15"},
	"torch-1.13.1": nil, "torch-2.2.2": nil, "torchvision-0.12.0": {"torch"}, "torchvision-0.17.2": {"torch==2.2.2"}, "numpy-1.26": nil,
	"tensorflow-2.18.1": {"keras"}, "keras-3.0": nil, "transformers-4.50": nil, "tf_keras-2.18.0": nil,
	"eager-1.0": {"wrapt>=1.5"}, "files-1.0": {"wrapt; extra == 'web'"}, "files-2.0": nil,
	"voice-1.0.tar.gz": {"COMPILED"}, "singer-1.0": {"voice"},
	"fast-1.0": nil, "fast-2.0.tar.gz": {"COMPILED"},
}

func serveIndex(t *testing.T) string {
	dir := t.TempDir()
	for release, requires := range published {
		name, version, _ := strings.Cut(release, "-")
		var err error
		if stem, isSource := strings.CutSuffix(release, ".tar.gz"); isSource {
			files := map[string]string{"PKG-INFO": "Requires-Dist: " + requires[0] + "\n", "setup.py": "raise SystemExit('planning ran my code')"}
			if requires[0] == "COMPILED" {
				files = map[string]string{"setup.py": "ext_modules", "a.c": ""}
			}
			err = stored.WriteBytes(filepath.Join(dir, name, release), sharedtest.SourceArchive(stem, files))
		} else {
			_, err = wheels.Stub(filepath.Join(dir, pep508.Normalize(name)), pyenv.Package{Name: name, Version: version, Requires: requires})
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	t.Cleanup(server.Close)
	return server.URL
}

// realResolver has the real uv, and a conda-forge in which nothing can be found.
func realResolver(t *testing.T) (Resolver, *lockfile.Lock) {
	if testing.Short() {
		t.Skip("it downloads uv")
	}
	lock, err := stack.LoadLock("tensorflow-cpu.linux-64.json")
	stacks, stacksErr := stack.Load()
	cache, cacheErr := os.UserCacheDir()
	r := Resolver{Sink: progress.Discard, Store: store.Store{Dir: filepath.Join(cache, "metalready-dev", "store")}}
	r.Base = miniforge.Base{Prefix: filepath.Join(sharedtest.Root(), ".tools", "python"), Tool: t.TempDir() + "/mamba"}
	r.Sources = sources.New(t.Context(), r.Run, r.Base.Tool, r.Base.Python())
	if err := errors.Join(err, stacksErr, cacheErr, os.WriteFile(r.Base.Tool, []byte("#!/bin/sh\necho '{\"solver_problems\": [\"it does not exist\"]}'\n"), 0o755)); err != nil {
		t.Fatal(err)
	}
	lock.UV = stacks.UVFor(machine.Record(t.Context(), cache).Describe().Platform()) // so that it runs on a Mac too
	if err := r.Store.Ensure(t.Context(), r.Sources.Item(*lock.UV), func(int64) {}); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PIP_INDEX_URL", serveIndex(t))
	t.Setenv("PIP_CONFIG_FILE", os.DevNull)
	t.Setenv("PIP_FIND_LINKS", "")
	t.Setenv("PIP_EXTRA_INDEX_URL", "")
	r.Sources = sources.New(t.Context(), r.Run, r.Base.Tool, r.Base.Python())
	lock.Conda, lock.Wheels = []lockfile.File{*lock.Find(pyenv.Conda, "python")}, nil
	return r, lock
}

// ask adds requests. One that begins with ^ is a package to upgrade.
func (input *Input) ask(lines string) {
	for _, line := range strings.Fields(lines) {
		if name, upgrade := strings.CutPrefix(line, "^"); upgrade {
			input.Upgrade = append(input.Upgrade, spec.Named(pyenv.Pip, name))
		} else {
			request, _, _ := spec.ParsePip(line, "", false)
			input.Changed = append(input.Changed, request)
		}
	}
	input.Spec = input.Spec.With(input.Changed...)
}

func TestWhatMovesAndWhatIsSaid(t *testing.T) {
	resolver, lock := realResolver(t)
	installed := &pyenv.Env{Prefix: "/nowhere"}
	for _, release := range []string{"framework-1.0", "numpy-2.0", "wrapt-1.0"} {
		name, version, _ := strings.Cut(release, "-")
		lock.Wheels = append(lock.Wheels, lockfile.File{Name: name, Version: version, SHA256: "locked"})
		installed.Packages = append(installed.Packages, pyenv.Package{Name: name, Version: version, Manager: pyenv.Pip, Requires: published[release]})
	}
	stack := spec.Spec{
		Stack:     []spec.Request{spec.Named(pyenv.Conda, "python"), spec.Named(pyenv.Pip, "framework")},
		Protected: []spec.Limit{{Name: "framework", Specifier: "==1.0"}},
	}
	for asked, want := range map[string]string{
		"":           "",
		"numpy":      "",
		"plain":      "plain 1.0",
		"mover":      "mover 2.0, wrapt 1.5",
		"mover<2":    "mover 1.0",
		"^numpy":     "numpy 2.0.5 | numpy is 2.0.5, not the newest, 2.1: framework 1.0 needs numpy<2.1; the environment is held to framework==1.0",
		"hydra":      "antlr 4.9.3 to build, hydra 1.3, plain 1.0",
		"fast":       "fast 1.0 | fast is 1.0, not the newest, 2.0: fast would need a compiler",
		"held mover": "held 1.0, mover 2.0, wrapt 1.5 | held is 1.0, not the newest, 2.0: held>=2.0 needs numpy>=2.1; framework 1.0 needs numpy<2.1; the environment is held to framework==1.0",
		"absent mover fast>=2 held>=2 plain>5 framework==2": "package-not-found absent, needs-compiler fast>=2, would-move-a-pin held>=2, no-wheel-for-python plain>5, would-move-a-pin framework==2",
		"mover>=2 wrapt>=2": "packages-conflict wrapt>=2",
	} {
		input := Input{Previous: lock, Installed: installed, Spec: stack}
		input.ask(asked)
		if got := describe(resolver.Resolve(t.Context(), input)); got != want {
			t.Errorf("%q gave\n%s\nwant\n%s", asked, got, want)
		}
	}
}

func TestLooseRequestsMoveTheFewestByTheLeast(t *testing.T) {
	resolver, lock := realResolver(t)
	stack := spec.Spec{
		Stack:     []spec.Request{spec.Named(pyenv.Conda, "python"), spec.Named(pyenv.Pip, "framework")},
		Protected: []spec.Limit{{Name: "framework", Specifier: "==1.0"}},
	}
	for asked, want := range map[string]string{
		"numpy==2.0 wrapt==1.0 old==1.0":   "numpy==2.0 old==1.0 wrapt==1.0",
		"old==1.0 wrapt==1.5 numpy==2.0":   "numpy==2.0 old==1.1 wrapt==1.5 | old: It has to fit the rest: old<=1.0 needs wrapt<1.5.",
		"numpy==2.1 plain":                 "numpy==2.0.5 plain | numpy: It has to fit the rest: framework<=1.0 needs numpy<2.1.",
		"young==3.0 numpy==2.0":            "numpy==2.0 young==2.0 | young: It has to fit the rest: young 3.0 needs numpy>=2.1.",
		"young":                            "young | young: 4.0 is held back: framework<=1.0 needs numpy<2.1; young>=4.0 needs numpy>=2.1; the environment is held to framework==1.0.",
		"late==1.0":                        "late==1.1 | late: That version is not built for this machine and Python 3.12.",
		"old==1.0.5":                       "old==1.1 | old: The index has no such version, or it was withdrawn.",
		"hydra==1.3 mover==1.0":            "hydra==1.3 mover==1.0",
		"never absent plain==7 wrapt==1.5": "wrapt==1.5 | left: absent | left: plain | left: never",
	} {
		input := Input{Previous: lock, Loose: true}
		for _, line := range strings.Fields(asked) {
			request, _, _ := spec.ParsePip(line, "", false)
			input.Changed = append(input.Changed, request)
		}
		input.Spec = stack.With(input.Changed...)
		result, err := resolver.Resolve(t.Context(), input)
		if err != nil {
			t.Fatalf("%q: %v", asked, err)
		}
		var lines []string
		for _, request := range result.Spec.Asked {
			if lines = append(lines, request.Line); !request.Admits(&pyenv.Package{Version: result.Lock.Version(request.Name)}) {
				t.Errorf("%q: the lock does not meet %s", asked, request)
			}
		}
		slices.Sort(lines)
		got := strings.Join(lines, " ")
		for _, name := range slices.Sorted(maps.Keys(result.Why)) {
			got += " | " + name + ": " + result.Why[name]
		}
		for _, conflict := range result.Left {
			got += " | left: " + conflict.Name
		}
		if got != want {
			t.Errorf("%q gave\n%s\nwant\n%s", asked, got, want)
		}
	}
}

func describe(result *Result, err error) string {
	var words []string
	if conflicts, ok := errors.AsType[Conflicts](err); ok {
		for _, conflict := range conflicts {
			words = append(words, conflict.Finding().ID+" "+conflict.Request)
		}
		return strings.Join(words, ", ")
	} else if err != nil {
		return err.Error()
	}
	for _, wheel := range result.Lock.Wheels {
		if wheel.SHA256 != "locked" {
			words = append(words, wheel.Name+" "+wheel.Version+map[bool]string{true: " to build"}[wheel.Built])
		}
	}
	text := strings.Join(words, ", ")
	for _, finding := range result.HeldBack {
		text += " | " + finding.Title + ": " + finding.Evidence
	}
	return text
}
