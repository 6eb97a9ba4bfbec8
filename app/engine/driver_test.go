package engine

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"metalready/app/inspect"
	"metalready/app/job"
	"metalready/probes/base/progress"
	"metalready/probes/model/report"
	"metalready/probes/pyenv"
)

// newWork is a world with the environment "work" set up.
func newWork(t *testing.T) *world {
	w := newWorld(t)
	w.pass(w.setup())
	return w
}

func (w *world) setup() (*Change, error) {
	return w.PlanSetup(w.t.Context(), SetupOptions{Name: "work"})
}

func (w *world) repair() (*Change, error) { return w.PlanRepair(w.t.Context(), RepairOptions{}) }

func (w *world) undoLast() (*Change, error) { return w.PlanUndo(w.t.Context(), "") }

func (w *world) keep() (*Change, error) { return w.PlanKeep(w.t.Context(), PackageOptions{}) }

func (w *world) add(lines ...string) (*Change, error) {
	return w.PlanAdd(w.t.Context(), AddOptions{Requirements: lines})
}

func (w *world) uninstall(names ...string) (*Change, error) {
	return w.PlanUninstall(w.t.Context(), UninstallOptions{Names: names})
}

func (w *world) upgrade(names ...string) (*Change, error) {
	return w.PlanUpgrade(w.t.Context(), UpgradeOptions{Names: names})
}

// do applies a change that was planned without error.
func (w *world) do(change *Change, err error) *report.Report {
	w.t.Helper()
	w.must(err)
	result, err := w.Apply(w.t.Context(), change, progress.Discard)
	w.must(err)
	return result
}

func (w *world) pass(change *Change, err error) *report.Report {
	w.t.Helper()
	return w.expect(w.do(change, err), report.Pass)
}

func (w *world) expect(result *report.Report, verdict report.Verdict, findings ...string) *report.Report {
	w.t.Helper()
	if result.Verdict != verdict || !slices.Equal(idsOf(result.Findings), findings) {
		w.t.Fatalf("want %s with %q, got %s: %s %+v", verdict, findings, result.Verdict, result.Summary, result.Findings)
	}
	return result
}

func idsOf(findings []report.Finding) (ids []string) {
	for _, finding := range findings {
		ids = append(ids, finding.ID)
	}
	return ids
}

func (w *world) doctor() *report.Report {
	w.t.Helper()
	result, err := w.Inspect.Doctor(w.t.Context(), inspect.DoctorOptions{Deep: true})
	w.must(err)
	return result
}

// has demands these packages besides the stack's, as "name version origin".
func (w *world) has(want ...string) {
	w.t.Helper()
	listing, err := w.Inspect.Packages(w.t.Context(), "")
	w.must(err)
	bare := []string{"libz 1.3 needed", "python 3.12.4 stack", "numpy 2.0.2 stack", "six 1.17.0 needed", "tensorflow 2.18.1 stack"}
	var got []string
	for _, pkg := range listing.Packages {
		if line := fmt.Sprint(pkg.Name, " ", pkg.Version, " ", pkg.Origin); !slices.Contains(bare, line) {
			got = append(got, line)
		}
	}
	if !slices.Equal(got, want) || listing.Verdict != report.Pass {
		w.t.Fatalf("it has %q, want %q %+v", got, want, listing.Findings)
	}
}

func (w *world) write(name, content string) {
	w.t.Helper()
	w.must(writeAll(w.prefix, map[string]string{name: content}))
}

// pip installs a version by hand, or with "" uninstalls.
func (w *world) pip(name, version string) {
	w.t.Helper()
	if old := pyenv.Read(w.prefix).Find(pyenv.Pip, name); old != nil {
		w.must(os.RemoveAll(filepath.Join(w.prefix, old.Metadata)), os.RemoveAll(filepath.Join(w.prefix, site, name)))
	}
	if version != "" {
		w.must(installWheel(w.prefix, name, version))
	}
}

func (w *world) conda(name, version, build string) {
	w.t.Helper()
	if old := pyenv.Read(w.prefix).Find(pyenv.Conda, name); old != nil {
		w.must(os.Remove(filepath.Join(w.prefix, old.Metadata)), os.Remove(w.prefix+"/bin/"+name))
	}
	if version != "" {
		w.must(linkConda(w.prefix, condaFile(name, version, build)))
	}
}

// snapshot describes every entry of the environment.
func (w *world) snapshot() map[string]string {
	entries := map[string]string{}
	_ = filepath.WalkDir(w.prefix+"/", func(path string, entry fs.DirEntry, err error) error {
		if err == nil {
			info, _ := entry.Info()
			content, _ := os.ReadFile(path)
			entries[strings.TrimPrefix(path, w.prefix)] = fmt.Sprint(info.Mode(), string(content))
		}
		return nil
	})
	return entries
}

func (w *world) isAs(want map[string]string) {
	w.t.Helper()
	if diff := gocmp.Diff(want, w.snapshot()); diff != "" {
		w.t.Fatal(diff)
	}
}

func (w *world) says(texts []string, want string) {
	w.t.Helper()
	if !strings.Contains(strings.Join(texts, "\n"), want) {
		w.t.Fatalf("%q does not say %q", texts, want)
	}
}

// newOwnWork is newWork in a Miniforge that the app installed.
func newOwnWork(t *testing.T) *world {
	w := newWorld(t)
	w.must(os.RemoveAll(w.base()))
	w.pass(w.setup())
	return w
}

func (w *world) base() string { return w.home + "/miniforge3" }

func (w *world) remove() (*Change, error) { return w.PlanRemove(w.t.Context(), "work") }

func (w *world) removeAll() (*Change, error) { return w.PlanRemoveAll(w.t.Context()) }

func (w *world) clean() (*Change, error) { return w.PlanClean(w.t.Context(), CleanOptions{}) }

// fails applies a change that must not go through, and gives the finding that says why.
func (w *world) fails(id string) func(*Change, error) report.Finding {
	return func(change *Change, err error) report.Finding {
		w.t.Helper()
		if err != nil {
			return w.expect(job.Failure(err), report.Fail, id).Findings[0]
		}
		result, _ := w.Apply(w.t.Context(), change, progress.Discard)
		return w.expect(result, report.Fail, id).Findings[0]
	}
}

// killedAt runs work, and abandons it as kill -9 would after the first step for which at is true.
func (w *world) killedAt(at func(step string) bool, work func()) (died bool) {
	type killed struct{}
	defer func() {
		w.Inspect.Txns.AfterStep = nil
		cause := recover()
		if died = cause != nil; died && cause != (killed{}) {
			panic(cause)
		}
	}()
	w.Inspect.Txns.AfterStep = func(step string) {
		if at(step) {
			panic(killed{})
		}
	}
	work()
	return false
}

func after(steps int) func(string) bool {
	return func(string) bool { steps--; return steps == 0 }
}

func (w *world) recover() string {
	w.t.Helper()
	note, err := w.Inspect.Recover(w.t.Context())
	w.must(err)
	return note
}

// holds demands files with that content, by their paths in the home folder.
func (w *world) holds(files map[string]string) {
	w.t.Helper()
	for name, want := range files {
		if got, err := os.ReadFile(filepath.Join(w.home, name)); string(got) != want || err != nil {
			w.t.Fatalf("%s holds %q, want %q (%v)", name, got, want, err)
		}
	}
}

func (w *world) export(options ExportOptions) (*report.Report, error) {
	change, err := w.PlanExport(w.t.Context(), options)
	if err != nil {
		return nil, err
	}
	return w.Apply(w.t.Context(), change, progress.Discard)
}
