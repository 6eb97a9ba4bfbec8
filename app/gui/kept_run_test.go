package gui

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/widget"

	"metalready/app/engine"
	"metalready/app/runs"
	"metalready/app/state"
	"metalready/probes/base/progress"
	"metalready/probes/base/stored"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
)

const asksAndWrites = `import argparse
if __name__ == "__never__":
    import torch
    torch.zeros(1).cuda()
parser = argparse.ArgumentParser()
parser.add_argument("--epochs", type=int, default=1)
epochs = parser.parse_args().epochs
for step in range(3):
    print(f"\rstep {step}/2", end="", flush=True)
name = input("\nName? ")
open("model.txt", "w").write(name)
print(f"trained {name} for {epochs} epochs")
`

// paper is a project whose environment has the machine's own Python.
type paper struct{ env, folder string }

func (d *driver) newPaper(files map[string]string) paper {
	d.t.Helper()
	python, err := exec.Command("python3", "-c", "import sys; print(sys.executable, end='')").Output()
	if err != nil {
		d.t.Skip("it runs programs, which needs python3")
	}
	home, _ := filepath.EvalSymlinks(d.engine.UserHome)
	p := paper{env: filepath.Join(home, "envs", "paper"), folder: filepath.Join(home, "paper")}
	must := func(err error) {
		if err != nil {
			d.t.Fatal(err)
		}
	}
	for name, content := range files {
		must(stored.WriteBytes(filepath.Join(p.folder, name), []byte(content)))
	}
	must(os.MkdirAll(filepath.Join(p.env, "bin"), 0o755))
	must(os.Symlink(string(python), filepath.Join(p.env, "bin", "python")))
	record := state.Record{
		Header: stored.Current(), Name: "paper", Path: p.env, Stack: "pytorch", State: state.State{ID: "first"},
		Project: &spec.Project{Folder: p.folder, Paths: []string{p.folder}},
	}
	must(stored.Write(d.engine.State.RecordPath("paper"), record))
	runner := d.engine.Runs
	d.t.Cleanup(func() {
		listed, _ := runner.List()
		for _, run := range listed {
			must(runner.Stop(context.Background(), run.ID))
		}
	})
	return p
}

// relaunch quits, and opens a window that knows only what is on the disk.
func (d *driver) relaunch() {
	d.t.Helper()
	d.stopAndWait()
	e, err := engine.New()
	if err != nil {
		d.t.Fatal(err)
	}
	queue := make(chan func(), 1000)
	d.ui, d.queue = newUI(d.app, e, d.worker, func(f func()) { queue <- f }), queue
	d.t.Cleanup(d.stopAndWait)
	d.start()
}

// enter types into the field that has a placeholder, and presses Return there.
func (d *driver) enter(placeholder, text string) {
	d.t.Helper()
	d.until(placeholder, func() bool {
		for _, object := range d.objects() {
			var entry *widget.Entry
			switch object := object.(type) {
			case *field:
				entry = &object.Entry
			case *consoleField:
				entry = &object.Entry
			}
			if entry != nil && strings.HasPrefix(entry.PlaceHolder, placeholder) {
				test.Type(object.(fyne.Focusable), text)
				object.(fyne.Focusable).TypedKey(&fyne.KeyEvent{Name: fyne.KeyReturn})
				return true
			}
		}
		return false
	})
}

const commandField, inputField = "train.py --epochs", "Type"

// latestRun waits until there are that many runs.
func (d *driver) latestRun(count int) *runs.Kept {
	d.t.Helper()
	d.until("a new run", func() bool { return len(d.runs) == count })
	run, err := d.engine.Runs.Open(d.runs[0].ID)
	if err != nil {
		d.t.Fatal(err)
	}
	return run
}

func TestARunOutlivesItsPageAndTheWindow(t *testing.T) {
	d := newDriver(t, scripted(func(context.Context, progress.Sink) (*report.Report, error) { return trained("It trains."), nil }))
	p := d.newPaper(map[string]string{"train.py": asksAndWrites})
	d.start()
	d.see("train.py")
	d.tap("Arguments…")
	d.enter(commandField, "--epochs 7")
	d.see("Name?")

	d.key(fyne.KeyEscape)
	d.see("Running since")
	d.tap("New Environment")
	d.tap("Continue")
	d.see("to download")
	d.tap("Install")
	d.see("It trains.")

	d.relaunch()
	d.tap("Open")
	d.see("Name?")
	if text := d.text(); !strings.Contains(text, "step 2/2") || strings.Contains(text, "step 1/2") {
		t.Errorf("the bar was not redrawn in place:\n%s", text)
	}
	d.enter(inputField, "wombat")
	d.see("Pass\nIt finished")
	d.see("trained wombat for 7 epochs")

	d.relaunch()
	d.tap("Open")
	d.see("trained wombat for 7 epochs")
	d.tap("Files")
	d.see("model.txt")

	d.tap("Run Again")
	again := d.latestRun(2).Options
	if !slices.Equal(again.Args, []string{"--epochs", "7"}) || !again.CUDAAsMPS || again.NoVerify || again.Dir != p.folder {
		t.Errorf("it ran again as %+v", again)
	}
	d.tap("Stop")
	d.see("Stopped\n")
	d.tap("Delete…")
	d.tap("Delete")
	d.see("Arguments…")
	if left, _ := d.engine.Runs.List(); len(left) != 1 || left[0].State != report.Ended {
		t.Errorf("these are left: %+v", left)
	}
}

func TestOneClickRunsAReadmesCommandOnce(t *testing.T) {
	d := newDriver(t, nil)
	d.newPaper(map[string]string{"README.md": "```\nbash go.sh fast\n```\n", "go.sh": "echo going $1\n"})
	d.start()
	d.see("bash go.sh fast")
	for _, object := range d.objects() {
		if button, ok := object.(*widget.Button); ok && button.Text == "Run" {
			test.Tap(button)
			test.Tap(button)
			break
		}
	}
	d.see("going fast")
	if listed, _ := d.engine.Runs.List(); len(listed) != 1 {
		t.Errorf("a double click gave %d runs", len(listed))
	}
}

func TestTheFormKeepsWhatWasRefusedAndMovesOperationsBack(t *testing.T) {
	d := newDriver(t, nil)
	p := d.newPaper(map[string]string{"a.py": "print('hello')\n"})
	if err := d.engine.State.SaveProjectChoices(state.ProjectChoices{Folder: p.folder, OnCPU: []string{"clamp", "mm"}}); err != nil {
		t.Fatal(err)
	}
	d.start()
	d.tap("Another Command…")
	d.enter(commandField, "a.p")
	d.see("There is no file a.p")
	d.tap("OK")
	if !d.tick(verifyLabel) || !d.tick("Keep clamp on the CPU") {
		t.Error("a box did not start ticked")
	}
	d.enter(commandField, "y | tr h j")
	d.see("jello")
	choices, _ := d.engine.State.ProjectChoices(p.folder)
	if !slices.Equal(choices.OnCPU, []string{"mm"}) || !d.latestRun(1).Options.NoVerify {
		t.Errorf("on the CPU: %v", choices.OnCPU)
	}
	d.tap("Change and Run…")
	if d.tick(verifyLabel) {
		t.Error("the form forgot a tick")
	}
}

func TestACureEndsInRunAgain(t *testing.T) {
	d := newDriver(t, scripted(func(context.Context, progress.Sink) (*report.Report, error) { return trained("It trains."), nil }))
	p := d.newPaper(map[string]string{"a.py": "import sys\nprint('given', sys.argv[1])\n"})
	failed := report.New(report.Fail, "It failed.")
	failed.Next = []report.Action{{ID: report.ActionSetup, Label: "Use the CPU", Stack: "tensorflow-cpu"}}
	run := &runs.Kept{
		KeptRun: report.KeptRun{State: report.Ended, Env: p.env}, Report: failed,
		Options: runs.Options{Env: p.env, Program: "a.py", Args: []string{"wombat"}, Dir: p.folder},
	}
	d.start()
	d.show(newRunPage(d.ui, run).afterItsEnd())
	d.key(fyne.KeyReturn)
	d.tap("Install")
	d.see("It trains.")
	d.key(fyne.KeyReturn)
	d.see("given wombat")
}

func TestOnlyACureThatWorkedLeadsWithRunAgain(t *testing.T) {
	d := newDriver(t, nil)
	cure := outcome{ui: d.ui, run: &runs.Kept{Options: runs.Options{Env: "/theirs", TF1: true}}}
	cure.afterCure(flow{again: func() {}}, nil, os.ErrPermission)
	if d.page.primary.Text != "Try Again" {
		t.Errorf("a cure that failed leads with %s", d.page.primary.Text)
	}
	cure.result = report.New(report.Pass, "A working one was built beside it.")
	cure.result.Env = &report.Env{Path: "/beside"}
	cure.show()
	if options := cure.options(); d.page.primary.Text != "Run Again" || options.Env != "/beside" || !options.TF1 {
		t.Errorf("%s, as %+v", d.page.primary.Text, options)
	}
}

func TestARunFromATerminalAppearsAndEndsInTheSidebar(t *testing.T) {
	d := newDriver(t, nil)
	p := d.newPaper(map[string]string{"a.py": "print(' 40%|####', flush=True)\ninput()\n"})
	d.start()
	d.see("Each run is kept here")
	run, err := d.engine.Runs.Start(t.Context(), runs.Options{Env: p.env, Program: "a.py", Dir: p.folder})
	if err != nil {
		t.Fatal(err)
	}
	d.see("Running since")
	d.until("its progress", func() bool { return d.sidebar.activity.rows[0].bar.Value == 0.4 })
	if err := d.engine.Runs.Type(run.ID, "\n"); err != nil {
		t.Fatal(err)
	}
	d.openActivity("It finished")
	d.see("Run Again")
	if left := d.sidebar.activity.list(); len(left) > 0 {
		t.Errorf("a run that was seen is still in the sidebar: %+v", left)
	}
}
