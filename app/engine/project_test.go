package engine

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"metalready/app/job"
	"metalready/installer/miniforge"
	"metalready/installer/stack"
	"metalready/probes/base/plainfile"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/pyenv"
)

// newCourse is a world with the real stacks, and a project in it.
func newCourse(t *testing.T, needs string) *world {
	w := newWorld(t)
	var err error
	w.Inspect.Stacks, err = stack.Load()
	w.must(err, writeAll(w.home, map[string]string{"My Course/requirements.txt": needs, "My Course/train.py": "import pandas"}))
	return w
}

func (w *world) bring() (*Change, error) {
	return w.PlanProject(w.t.Context(), ProjectOptions{Paths: []string{w.home + "/My Course"}})
}

func (w *world) sync() (*Change, error) { return w.PlanSync(w.t.Context(), SyncOptions{}) }

func (w *world) fates(result *report.Report, want ...string) {
	w.t.Helper()
	var got []string
	for _, line := range result.Plan.Requirements {
		got = append(got, strings.TrimSpace(string(line.Outcome)+" "+line.Version))
	}
	if !slices.Equal(got, want) {
		w.t.Fatalf("want %q, got %+v", want, result.Plan.Requirements)
	}
}

func (w *world) asked(want ...string) {
	w.t.Helper()
	listing, err := w.Inspect.Packages(w.t.Context(), "")
	w.must(err)
	var got []string
	for _, pkg := range listing.Packages {
		if pkg.Origin == report.Asked {
			got = append(got, pkg.Name+" "+pkg.Version)
		}
	}
	if !slices.Equal(got, want) {
		w.t.Fatalf("it has %q, want %q", got, want)
	}
}

func TestAProjectIsBuiltRememberedAndFollowed(t *testing.T) {
	w := newCourse(t, "tensorflow-gpu==2.18.1\npandas<3\nhumanize\nnvidia-cublas-cu12==12.1\nabsent==1\n")
	result := w.expect(w.do(w.bring()), report.Warn, report.LinesLeftOut)
	w.fates(result, "replaced 2.18.1", "kept 2.3.0", "kept 4.9.0", "dropped", "manual")
	if entries, _ := os.ReadDir(w.home + "/My Course"); result.Env.Name != "My-Course" || len(entries) != 2 {
		t.Errorf("got %+v, and the project now holds %v", result.Env, entries)
	}
	w.must(writeAll(w.base(), map[string]string{"bin/conda": ""}))
	launcher, err := w.Launcher(OpenOptions{Program: Jupyter})
	script, _ := os.ReadFile(launcher)
	w.must(err)
	w.says([]string{string(script), w.do(w.sync()).Summary}, "cd '"+w.home+"/My Course'")
	w.says([]string{w.do(w.bring()).Summary}, "already as its project asks")

	w.pass(w.add("scikit-learn"))
	w.must(writeAll(w.home, map[string]string{"My Course/requirements.txt": "tensorflow\npandas>=3\n"}))
	if next := w.doctor().Next; len(next) != 1 || next[0].ID != report.ActionSync || !w.Inspect.Envs().Envs[0].Project.Changed {
		t.Fatalf("the change was not noticed: %+v", next)
	}
	w.fates(w.pass(w.sync()), "kept 2.18.1", "kept 3.0.0")
	if w.asked("pandas 3.0.0", "scikit-learn 1.7"); len(w.doctor().Next) > 0 {
		t.Error("it still counts as changed")
	}
	w.pass(w.undoLast())
	if w.asked("humanize 4.9.0", "pandas 2.3.0", "scikit-learn 1.7"); len(w.doctor().Next) == 0 {
		t.Error("Undo has hidden the change")
	}
}

func TestMiniforgeIsAStepOfItsOwnAndADryRunLeavesNone(t *testing.T) {
	w := newCourse(t, "tensorflow\n")
	w.must(os.RemoveAll(w.base()))
	inspect := w.Tools.Base
	w.Tools.Base = func(ctx context.Context, prefix, platform string) (miniforge.Base, error) {
		if strings.HasPrefix(prefix, "/tmp/metalready") {
			return miniforge.Base{Prefix: prefix}, nil
		}
		return inspect(ctx, prefix, platform)
	}
	dry, err := w.PlanProject(t.Context(), ProjectOptions{Paths: []string{w.home + "/My Course"}, SetupOptions: SetupOptions{DryRun: true}})
	if w.must(err); dry.Ask || plainfile.Present(w.base()) || len(dry.Report.Plan.Requirements) != 2 {
		t.Fatalf("got %+v", dry.Report.Plan)
	}
	first, err := w.bring()
	if w.pass(first, err); first.Report.Plan.Requirements != nil || !plainfile.Present(w.base()) {
		t.Fatalf("got %+v", first.Report.Plan)
	}
	w.fates(w.pass(first.Then(t.Context())), "kept 2.18.1", "added 3.0.0")
}

func TestAProjectsAddressesWaitForConsentAndOneThatFailsSinksNothing(t *testing.T) {
	w := newCourse(t, "--extra-index-url https://me:secret@index.test/simple\ntensorflow\nprivate\ngit+https://git.test/unbuildable\npandas\n")
	resolver := w.Tools.Resolver
	var asked []string
	w.Tools.Resolver = func(ctx context.Context, j *job.Job, supply Supply) Resolver {
		for _, source := range supply.Project.Sources {
			asked = append(asked, source.Address)
		}
		return resolver(ctx, j, supply)
	}
	first, err := w.bring()
	if w.must(err); asked != nil || first.Report.Plan.Requirements != nil {
		t.Fatalf("%q was contacted for the plan", asked)
	}
	w.says(first.Report.Plan.Steps, "Contact https://index.test/simple,")
	change, err := first.Then(t.Context())
	if w.must(err); w.built.Load() > 0 {
		t.Fatal("something was built for the plan")
	}
	w.says(change.Report.Plan.Warnings, "only if you go ahead: git+https://git.test/unbuildable.")
	result := w.expect(w.do(change, err), report.Warn, report.LinesLeftOut)
	w.fates(result, "kept", "kept 2.18.1", "manual", "manual", "kept 3.0.0")
	record, _ := w.Inspect.FindOurs("")
	if sealed, _ := os.ReadFile(w.Inspect.State.ManifestPath(record.State.ID)); strings.Contains(string(sealed), "secret") {
		t.Error("the password is stored")
	}
	asked = nil
	w.pass(w.add("humanize"))
	w.says(asked, "me:secret@")
}

func TestWhatCannotBeReadRemovesNothing(t *testing.T) {
	const list = "My Course/requirements.txt"
	for name, files := range map[string]map[string]string{
		"a name misspelt":    {list: "tensorflow\npandas<3\nhumanzie\n"},
		"a version misspelt": {list: "tensorflow\npandas<3\nhumanize==49\n"},
		"a line unreadable":  {list: "tensorflow\npandas<3\nhumanize=>4\n"},
		"a missing include":  {list: "pandas<3\n-r more.txt\n"},
		"a placeholder":      {"My Course/.requirements.txt.icloud": "bplist00"},
		"no list":            {},
	} {
		t.Run(name, func(t *testing.T) {
			w := newCourse(t, "tensorflow\npandas<3\nhumanize\n")
			w.pass(w.bring())
			w.must(os.Remove(w.home+"/"+list), writeAll(w.home, files))
			for range 2 {
				change, err := w.sync()
				if err == nil && w.do(change, err).Verdict == report.Pass {
					t.Error("it was passed over in silence")
				}
				w.asked("humanize 4.9.0", "pandas 2.3.0")
			}
			w.must(os.RemoveAll(w.home+"/My Course/.requirements.txt.icloud"), writeAll(w.home, map[string]string{list: "tensorflow\npandas<3\n"}))
			w.pass(w.sync())
			w.asked("pandas 2.3.0")
		})
	}
}

func TestMovingThePinsKeepsTheProjectItsIndexAndItsSecondFramework(t *testing.T) {
	w := newWorld(t)
	w.pass(w.PlanSetup(t.Context(), SetupOptions{Name: "work"}))
	w.release("2.19.0", "numpy 2.1.0")
	ed, err := w.goalOfEdit(t.Context(), "", PackageOptions{})
	w.must(err)
	was := ed.Seen.Sealed.Spec
	was.Project, was.Sources = &spec.Project{Folder: "/course"}, []spec.Source{{Address: "https://index.test/simple"}}
	was.Stack, was.Protected = append(was.Stack, spec.Named(pyenv.Pip, "torch")), append(was.Protected, spec.Limit{Name: "torch", Specifier: "==2.6.0"})
	w.must(w.movePins(ed))
	is := ed.Edit.Spec
	if got := fmt.Sprint(is.Project.Folder, is.Sources[0].Address, is.Stack, is.Protected); got != "/coursehttps://index.test/simple[python tensorflow numpy torch] [python==3.12.4 tensorflow==2.19.0 torch==2.6.0]" {
		t.Errorf("got %s", got)
	}
}

func TestAPastedCommandGivesItsPackagesAndProseGivesNone(t *testing.T) {
	w := newCourse(t, "tensorflow\n")
	w.pass(w.bring())
	w.pass(w.add("!python", "-m", "pip", "install", "-U", "'pandas<3'"))
	w.pass(w.add("pip install humanize"))
	w.asked("humanize 4.9.0", "pandas 2.3.0")
	for _, prose := range []string{"install zarr", "zarr and six", "import zarr as z"} {
		if _, err := w.add(strings.Fields(prose)...); err == nil {
			t.Errorf("%q was taken for packages", prose)
		}
	}
}

func TestAnotherEnvironmentIsNotTakenForAProject(t *testing.T) {
	w := newCourse(t, "tensorflow\n")
	name := w.pass(w.bring()).Env.Name
	w.must(writeAll(w.home, map[string]string{"other/requirements.txt": "tensorflow"}))
	w.fails(report.NameInUse)(w.PlanProject(t.Context(), ProjectOptions{SetupOptions: SetupOptions{Name: name}, Paths: []string{w.home + "/other"}}))
	w.must(os.Rename(w.home+"/My Course", w.home+"/moved"))
	w.says(w.doctor().Notes, "If it has moved")
	if result := w.pass(w.PlanProject(t.Context(), ProjectOptions{SetupOptions: SetupOptions{Name: name}, Paths: []string{w.home + "/moved"}})); result.Env.Project.Folder != w.home+"/moved" {
		t.Errorf("got %+v", result.Env.Project)
	}
}
