package runs

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"metalready/app/runs/kept"
	"metalready/probes/base/stored"
	"metalready/probes/model/report"
)

// patienceWithStop is longer than a program is given to end, with the time for its report.
const patienceWithStop = 90 * time.Second

// Kept is all that is known of a run, but for its output.
type Kept struct {
	report.KeptRun
	Options Options
	Report  *report.Report // nil while it runs
}

// Live is how a run is faring.
type Live = kept.Live

// List gives the runs, the newest first. One that cannot be read is left out, and named in the error.
func (e Runner) List() ([]report.KeptRun, error) {
	listed := []report.KeptRun{}
	var errs []error
	for _, run := range e.store().All() {
		entry, err := run.Read()
		if err == nil {
			listed = append(listed, entry.KeptRun)
		} else if !errors.Is(err, fs.ErrNotExist) { // it is being made, or deleted
			errs = append(errs, err)
		}
	}
	return listed, errors.Join(errs...)
}

// findRun takes "" for the latest.
func (e Runner) findRun(id string) (kept.Run, error) {
	if id == "" {
		listed, _ := e.List()
		if len(listed) == 0 {
			return "", report.BadRequest("No run is kept", "Start one with `metalready run`.")
		}
		id = listed[0].ID
	}
	run, found := e.store().Find(id)
	if !found {
		return "", report.BadRequest("There is no run "+id, "`metalready runs` lists those that are kept.")
	}
	return run, nil
}

// Open reads a run.
func (e Runner) Open(id string) (*Kept, error) {
	run, err := e.findRun(id)
	if err != nil {
		return nil, err
	}
	entry, err := run.Read()
	if errors.Is(err, stored.ErrNewer) {
		return nil, report.NewProblem(report.AppTooOld, "Run "+run.ID()+" is from a newer MetalReady", err.Error(), "Update the app.")
	} else if err != nil {
		return nil, report.NewProblem(report.RecordCorrupt, "The record of run "+run.ID()+" is damaged", err.Error(), "`metalready clean --runs` deletes it.")
	}
	opened := &Kept{KeptRun: entry.KeptRun, Options: optionsOf(entry.Command)}
	if entry.State != report.Running {
		if opened.Report = run.Report(); opened.Report == nil {
			opened.Report = report.New(entry.Verdict, entry.Summary)
		}
		opened.Report.Form = report.Outcome
	}
	return opened, nil
}

// CopyOutput gives what a run has printed so far.
func (e Runner) CopyOutput(id string, to io.Writer) error {
	run, err := e.findRun(id)
	if err != nil {
		return err
	}
	return run.CopyOutput(to)
}

// Follow gives what a run has printed, and goes on until it has ended.
func (e Runner) Follow(ctx context.Context, id string, to io.Writer) error {
	run, err := e.findRun(id)
	if err != nil {
		return err
	}
	return run.FollowOutput(ctx, to)
}

// Live is empty for a run that there is not.
func (e Runner) Live(id string) Live {
	run, err := e.findRun(id)
	if err != nil {
		return Live{}
	}
	live := run.Live()
	lines := strings.FieldsFunc(ansi.Strip(run.OutputEnd(4<<10)), func(r rune) bool { return r == '\n' || r == '\r' })
	for _, line := range slices.Backward(lines) {
		if live.LastLine = strings.TrimSpace(strings.ToValidUTF8(line, "")); live.LastLine != "" {
			break
		}
	}
	return live
}

// Type sends text to a detached run's terminal.
func (e Runner) Type(id, text string) error {
	run, err := e.findRun(id)
	if err != nil {
		return err
	}
	if run.Type(text) != nil {
		return report.BadRequest("Run "+run.ID()+" takes no input here", "It has ended, is not reading, or was started in a terminal and listens there.")
	}
	return nil
}

// Stop interrupts a run as Ctrl-C would, ends it by force if need be, and returns when it is over.
func (e Runner) Stop(ctx context.Context, id string) error {
	run, err := e.findRun(id)
	if err != nil || !run.IsAttended() {
		return err
	}
	if err := run.AskToStop(); err != nil {
		return err
	}
	for deadline := time.Now().Add(patienceWithStop); run.IsAttended(); time.Sleep(20 * time.Millisecond) {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if time.Now().After(deadline) {
			return report.NewProblem(report.Busy, "Run "+run.ID()+" does not answer", "it may be suspended in its terminal", "Type `fg` there, and it will stop.")
		}
	}
	return nil
}

// Forget deletes a run that has ended. The files that it wrote stay.
func (e Runner) Forget(id string) error {
	run, err := e.findRun(id)
	if err != nil {
		return err
	}
	if run.IsAttended() {
		return report.BadRequest("Run "+run.ID()+" is still going on", "Stop it first.")
	}
	return run.Delete()
}
