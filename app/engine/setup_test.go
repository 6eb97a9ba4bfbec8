package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"

	"metalready/app/job"
	"metalready/probes/base/plainfile"
	"metalready/probes/base/progress"
	"metalready/probes/model/manifest"
)

func TestAlreadySetUpKeepsALaterAddition(t *testing.T) {
	w := newWork(t)
	again, err := w.setup()
	w.pass(w.add("humanize"))
	w.pass(again, err)
	w.has("humanize 4.9.0 asked")
	w.pass(w.undoLast())
}

func TestAnEnvironmentWithoutItsRecordIsTakenBack(t *testing.T) {
	for name, lose := range map[string]func(*world){
		"corrupt":              func(w *world) { w.must(os.WriteFile(w.Inspect.State.RecordPath("work"), []byte("{"), 0o644)) },
		"the app's folder":     func(w *world) { w.must(os.RemoveAll(string(w.Inspect.State))) },
		"and its own manifest": func(w *world) { w.must(os.Remove(w.Inspect.State.RecordPath("work"))); w.write(manifest.OwnCopy, "{") },
	} {
		for _, damaged := range []bool{false, true} {
			t.Run(fmt.Sprint(name, " ", damaged), func(t *testing.T) {
				w := newWork(t)
				w.pass(w.add("humanize"))
				if lose(w); damaged {
					w.pip("six", "")
				}
				w.pass(w.setup())
				w.has("humanize 4.9.0 asked")
			})
		}
	}
}

func TestCancellingTheLastCheckSaysThatTheChangeWasMade(t *testing.T) {
	w := newWorld(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	w.check = func(ctx context.Context) error { cancel(); return ctx.Err() }
	change, err := w.setup()
	w.must(err)
	result, err := w.Apply(ctx, change, progress.Discard)
	if !errors.Is(err, context.Canceled) || result.Error != job.Cancelled || result.Env.Path != w.prefix || !strings.Contains(result.Summary, "work is installed") {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestBuildingBesideKeepsWhatAProjectNeeds(t *testing.T) {
	w := newWorld(t)
	theirs := w.home + "/project/.venv"
	w.must(writeAll(theirs, map[string]string{
		"pyvenv.cfg":                                 "version = 3.12.4",
		site + "/thesis-1.dist-info/METADATA":        "Name: thesis\nVersion: 1\nRequires-Dist: pandas\n",
		site + "/thesis-1.dist-info/direct_url.json": "{}",
	}))
	for _, wheel := range [][2]string{{"tensorflow", "2.19.0"}, {"pandas", "2.3.0"}, {"pytz", "2025.1"}, {"zarr", "3.0"}, {"unimportable", "1.0"}} {
		w.must(installWheel(theirs, wheel[0], wheel[1]))
	}
	commits := 0
	w.Inspect.Txns.AfterStep = func(step string) {
		if step == "commit" {
			commits++
		}
	}
	result := w.pass(w.PlanRepair(t.Context(), RepairOptions{Env: theirs}))
	w.says(result.Plan.Warnings, "thesis 1, installed from a folder")
	w.says(result.Notes, "zarr 3.0 was not carried over")
	w.says(result.Notes, "unimportable 1.0 cannot be imported")
	if w.has("pandas 2.3.0 asked", "pytz 2025.1 needed", "unimportable 1.0 asked"); commits != 1 {
		t.Errorf("it took %d transactions", commits)
	}
}

func TestACommandThatCannotBeWrittenIsNotRecorded(t *testing.T) {
	w := newWorld(t)
	w.must(writeAll(w.home, map[string]string{"app/window": "", "app/metalready": "program", ".local/bin/metalready/theirs": ""}), os.Chmod(w.CommandPath(), 0o700))
	err := w.InstallCommand(w.home + "/app/window")
	if info, _ := os.Stat(w.CommandPath()); err == nil || info.Mode().Perm() != 0o700 || plainfile.Present(w.Inspect.State.BasesPath()) {
		t.Errorf("got %v, and it went on after the failure", err)
	}
}

// Every step of the journal is a moment to be killed, and so is every file that moves.
func TestAKillAtAnyStepLeavesTheOldStateOrTheNew(t *testing.T) {
	for name, c := range map[string]struct {
		plan func(*world) (*Change, error)
		want []string
	}{
		"add":       {func(w *world) (*Change, error) { return w.add("pandas<3") }, []string{"pandas 2.3.0 asked", "pytz 2025.1 needed"}},
		"add conda": {func(w *world) (*Change, error) { return w.add("ffmpeg") }, []string{"dateutil 2.9 needed", "ffmpeg 7.1 asked", "pandas 3.0.0 asked"}},
		"uninstall": {func(w *world) (*Change, error) { return w.uninstall("pandas") }, nil},
		"undo":      {(*world).undoLast, nil},
		"undo to":   {func(w *world) (*Change, error) { return w.undoTo(1) }, nil},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWork(t)
			w.pass(w.add("pandas"))
			before := w.snapshot()
			for step := 1; ; step++ {
				if !w.killedAt(after(step), func() { w.pass(c.plan(w)) }) {
					t.Fatal("no kill fell after the commit")
				}
				var note string
				if w.killedAt(after(1+step%7), func() { note = w.recover() }) { // the recovery is killed too
					note = w.recover()
				}
				if strings.Contains(note, "completed") || note == "" && !maps.Equal(before, w.snapshot()) {
					break
				}
				w.isAs(before)
			}
			w.has(c.want...)
			w.do(w.undoLast())
			w.isAs(before)
		})
	}
}
