package engine

import (
	"context"
	"errors"
	"os"
	"strconv"
	"time"

	"metalready/installer/txn"
	"metalready/probes/base/child"
	"metalready/probes/base/progress"
	"metalready/probes/base/system"
	"metalready/probes/model/report"
)

// Change is a planned change. Report shows the plan; nothing happens until Apply.
type Change struct {
	Report *report.Report
	// Ask says that the user's consent is needed. Without it Apply alters no environment.
	Ask bool
	// Stages lists the ids of the stages that Apply will go through.
	Stages []string

	operation string
	apply     func(context.Context, *job) (*report.Report, error) // nil if Report is already the answer
}

// job is a workflow under way: it holds the lock and keeps a log.
type job struct {
	*Engine
	run  child.Runner
	sink progress.Sink
}

// Apply carries a change out. Its report is never nil: after an error it says what went wrong.
func (e *Engine) Apply(ctx context.Context, change *Change, sink progress.Sink) (*report.Report, error) {
	if change.apply == nil {
		return change.Report, nil
	}
	return e.work(ctx, change.operation, sink, func(ctx context.Context, j *job) (*report.Report, error) {
		result, err := change.apply(ctx, j)
		if err == nil {
			result.Plan = change.Report.Plan
		}
		return result, err
	})
}

func (e *Engine) work(ctx context.Context, operation string, sink progress.Sink, do func(context.Context, *job) (*report.Report, error)) (*report.Report, error) {
	lock, err := txn.Acquire(ctx, e.State.Lock(), operation)
	if err != nil {
		return Failure(err), err
	}
	defer lock.Release()
	log := openLog(e.State.Logs(), operation, sink)
	defer log.close()
	j := &job{Engine: e, run: e.runner(), sink: log.record}
	j.run.Hold, j.run.Log = lock.File, func(line string) { j.sink(progress.Line(line)) }
	defer keepAwake(ctx, e.System, child.Runner{}.Run)()

	var result *report.Report
	recovered, err := e.Txns.Recover()
	if err == nil {
		result, err = do(ctx, j)
	}
	if err != nil {
		j.sink.Logf("Error: %v", err)
		result = Failure(err)
	}
	if recovered != "" {
		result.Notes = append(result.Notes, recovered)
	}
	if !present(log.path) { // a removal took it along
		log.path = ""
	}
	m := e.Machine()
	result.Machine, result.Log = &m, log.path
	j.sink.Logf("Result: %s", result.Summary)
	return result, err
}

// Recover finishes or takes back a change that was interrupted, and says what it did.
// It leaves alone a change that another instance is still making.
func (e *Engine) Recover(ctx context.Context) (string, error) {
	if !e.Interrupted() {
		return "", nil
	}
	lock, err := txn.Acquire(ctx, e.State.Lock(), "recovery")
	if problem, ok := errors.AsType[*report.Problem](err); ok && problem.ID == report.Busy {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	defer lock.Release()
	return e.Txns.Recover()
}

// transact runs fill inside a transaction, and commits the effects that it returns.
func (j *job) transact(ctx context.Context, intent txn.Intent, fill func(*txn.Txn) (txn.Effects, error)) error {
	t, err := j.Txns.Begin(intent)
	if err != nil {
		return err
	}
	effects, err := fill(t)
	if err == nil {
		err = context.Cause(ctx)
	}
	if err != nil {
		j.sink.Logf("Taking the %s back", intent.Operation)
		return errors.Join(err, t.Rollback())
	}
	return t.Commit(effects)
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

// Interrupted reports whether a change is unfinished, here or in another instance.
func (e *Engine) Interrupted() bool { return present(e.State.Journal()) }
