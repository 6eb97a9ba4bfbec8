// Package job runs work under the right locks. A change holds the turn, which one instance has
// at a time, and shuts everyone out of the environment that it is changing. Whatever only uses
// an environment shares that one's lock, and leaves the others free.
package job

import (
	"context"
	"errors"
	"os"
	"strconv"
	"strings"
	"time"

	"metalready/app/state"
	"metalready/installer/txn"
	"metalready/probes/base/child"
	"metalready/probes/base/progress"
	"metalready/probes/base/stored"
	"metalready/probes/base/system"
	"metalready/probes/machine"
	"metalready/probes/model/report"
)

// Desk hands out jobs. It is safe for concurrent use.
type Desk struct {
	System  system.System
	State   state.Dir
	Machine func() machine.Machine // its first call can take seconds
	Txns    txn.Manager
}

// Job is work under way.
type Job struct {
	Run  child.Runner
	Sink progress.Sink

	desk  *Desk
	turn  *txn.Turn // nil without the right to change things
	locks []*txn.Turn
	notes []string // of what became of the user's files
}

// Runner starts children that need no turn.
func (d *Desk) Runner() child.Runner {
	return child.Runner{Translated: machine.Is(d.Machine().Translated)}
}

// Hold runs a job that has no turn and keeps no log.
func (d *Desk) Hold(sink progress.Sink, do func(*Job) error) (notes []string, err error) {
	j := &Job{Run: d.Runner(), Sink: sink, desk: d}
	j.Run.Log = func(line string) { j.Sink(progress.Line(line)) }
	defer j.release()
	err = do(j)
	return j.notes, err
}

// Change is Do with the turn.
func (d *Desk) Change(ctx context.Context, operation string, sink progress.Sink, do func(*Job) (*report.Report, error)) (*report.Report, error) {
	return d.logged(ctx, operation, sink, func(j *Job) error { return j.takeTurn(ctx, operation) }, do)
}

// Do runs a job with a log, and keeps a Mac awake meanwhile. Its report is never nil: after
// an error it is the one that do gave, or else one that says what went wrong.
func (d *Desk) Do(ctx context.Context, operation string, sink progress.Sink, do func(*Job) (*report.Report, error)) (*report.Report, error) {
	return d.logged(ctx, operation, sink, func(j *Job) error {
		note, _ := d.Recover(ctx) // a failure shows in the environment concerned, and leaves the others usable
		j.note(note)
		return nil
	}, do)
}

func (d *Desk) logged(ctx context.Context, operation string, sink progress.Sink, begin func(*Job) error, do func(*Job) (*report.Report, error)) (*report.Report, error) {
	var result *report.Report
	notes, err := d.Hold(sink, func(j *Job) (err error) {
		if err := begin(j); err != nil {
			return err
		}
		log := openLog(d.State.Logs(), operation, sink)
		defer log.close()
		defer keepAwake(ctx, d.System, child.Runner{}.Run)()
		j.Sink = log.record
		if result, err = do(j); err != nil {
			j.Sink.Logf("Error: %v", err)
		}
		if result == nil {
			result = Failure(err)
		}
		if _, err := os.Stat(log.path); err == nil { // a removal may have taken it along
			result.Log = log.path
		}
		result.Machine = new(d.Machine())
		j.Sink.Logf("Result: %s", result.Summary)
		return err
	})
	if result == nil {
		result = Failure(err)
	}
	result.Notes = append(result.Notes, notes...)
	return result, err
}

// Interrupted reports whether a change is unfinished, here or in another instance.
func (d *Desk) Interrupted() bool {
	_, err := os.Lstat(d.State.Journal())
	return err == nil
}

// Recover finishes or takes back a change that was interrupted, and says what it did.
// It leaves alone a change that another instance is still making. Every launch begins with it,
// so it also mends the modes of old logs.
func (d *Desk) Recover(ctx context.Context) (string, error) {
	d.Tidy()
	closeToOthers(d.State.Logs())
	if !d.Interrupted() {
		return "", nil
	}
	j := &Job{desk: d}
	defer j.release()
	err := j.takeTurn(ctx, "recovery")
	if problem, ok := errors.AsType[*report.Problem](err); ok && problem.ID == report.Busy {
		return "", nil
	}
	return strings.Join(j.notes, " "), err
}

// Transact runs fill inside a transaction, and commits the effects that it returns.
func (j *Job) Transact(ctx context.Context, intent txn.Intent, fill func(*txn.Txn) (txn.Effects, error)) error {
	release, err := j.shutOut(ctx, intent.Operation, intent.Folders())
	if err != nil {
		return err
	}
	defer release()
	t, err := j.desk.Txns.Begin(intent)
	if err != nil {
		return err
	}
	defer func() { j.note(t.Notes...) }()
	effects, err := fill(t)
	if err == nil {
		err = context.Cause(ctx)
	}
	if err != nil {
		j.Sink.Logf("Taking the %s back", intent.Operation)
		return t.Abandon(err)
	}
	return t.Commit(effects)
}

// Discard deletes what the user has agreed to, if it is still that, and reports whether all is gone.
// also lists the folders whose records the effects rewrite.
func (j *Job) Discard(ctx context.Context, intent txn.Intent, also []string, effects func() (txn.Effects, error)) (whole bool, err error) {
	release, err := j.shutOut(ctx, intent.Operation, append(intent.Folders(), also...))
	if err != nil {
		return false, err
	}
	defer release()
	all, err := effects()
	if err != nil {
		return false, err
	}
	notes, err := j.desk.Txns.Discard(intent, all)
	j.note(notes...)
	return len(notes) == 0, err
}

func (j *Job) note(notes ...string) {
	for _, note := range notes {
		if note != "" {
			j.notes = append(j.notes, note)
		}
	}
}

// Save writes a record that this job has read, outside a transaction.
func (j *Job) Save(record *state.Record) error {
	data, err := record.Encode()
	if err != nil {
		return err
	}
	return stored.WriteBytes(j.desk.State.RecordPath(record.Name), data)
}

// keepAwake stops a Mac from sleeping while idle, until the returned function is called.
func keepAwake(ctx context.Context, on system.System, run func(context.Context, child.Command) error) (stop func()) {
	ctx, stop = context.WithCancel(ctx)
	if on == system.Mac {
		caffeinate := child.Command{Path: "/usr/bin/caffeinate", Args: []string{"-i", "-w", strconv.Itoa(os.Getpid())}, Dir: "/", Timeout: 72 * time.Hour}
		go func() { _ = run(ctx, caffeinate) }() // the job works without it
	}
	return stop
}
