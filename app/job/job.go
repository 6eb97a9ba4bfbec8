// Package job runs work while holding the turn: the right, which one instance has at a time,
// to change environments and the app's records. Whatever takes a *Job needs that turn.
package job

import (
	"context"
	"errors"
	"os"
	"strconv"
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

	desk *Desk
}

// Runner starts children that need no turn.
func (d *Desk) Runner() child.Runner {
	return child.Runner{Translated: machine.Is(d.Machine().Translated)}
}

// Hold runs a job that keeps no log, after recovering any interrupted change. It says what that did.
func (d *Desk) Hold(ctx context.Context, operation string, sink progress.Sink, do func(*Job) error) (recovered string, err error) {
	turn, err := txn.Acquire(ctx, d.State.Turn(), operation)
	if err != nil {
		return "", err
	}
	defer turn.Release()
	j := &Job{Run: d.Runner(), Sink: sink, desk: d}
	j.Run.Hold, j.Run.Log = turn.File, func(line string) { j.Sink(progress.Line(line)) }
	if recovered, err = d.Txns.Recover(); err != nil {
		return recovered, err
	}
	return recovered, do(j)
}

// Do runs a job with a log, and keeps a Mac awake meanwhile. Its report is never nil: after
// an error it is the one that do gave, or else one that says what went wrong.
func (d *Desk) Do(ctx context.Context, operation string, sink progress.Sink, do func(*Job) (*report.Report, error)) (*report.Report, error) {
	var result *report.Report
	recovered, err := d.Hold(ctx, operation, sink, func(j *Job) (err error) {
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
	if recovered != "" {
		result.Notes = append(result.Notes, recovered)
	}
	return result, err
}

// Interrupted reports whether a change is unfinished, here or in another instance.
func (d *Desk) Interrupted() bool {
	_, err := os.Lstat(d.State.Journal())
	return err == nil
}

// Recover finishes or takes back a change that was interrupted, and says what it did.
// It leaves alone a change that another instance is still making.
func (d *Desk) Recover(ctx context.Context) (string, error) {
	if !d.Interrupted() {
		return "", nil
	}
	recovered, err := d.Hold(ctx, "recovery", progress.Discard, func(*Job) error { return nil })
	if problem, ok := errors.AsType[*report.Problem](err); ok && problem.ID == report.Busy {
		return "", nil
	}
	return recovered, err
}

// Transact runs fill inside a transaction, and commits the effects that it returns.
func (j *Job) Transact(ctx context.Context, intent txn.Intent, fill func(*txn.Txn) (txn.Effects, error)) error {
	t, err := j.desk.Txns.Begin(intent)
	if err != nil {
		return err
	}
	effects, err := fill(t)
	if err == nil {
		err = context.Cause(ctx)
	}
	if err != nil {
		j.Sink.Logf("Taking the %s back", intent.Operation)
		return errors.Join(err, t.Rollback())
	}
	return t.Commit(effects)
}

// Effect makes effects happen, all of them even after a kill.
func (j *Job) Effect(operation string, effects txn.Effects) error {
	return j.desk.Txns.Apply(operation, effects)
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
