package runs

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"metalready/app/inspect"
	"metalready/app/job"
	"metalready/app/runs/kept"
	"metalready/app/state"
	"metalready/probes/base/child"
	"metalready/probes/model/report"
)

// A runner is a second copy of this program that attends one run. It has a session of its own, so
// that the run outlasts the window and the terminal. It is handed the run's lock, already held.
const runnerName = "mr-runner"

// In init, so that no binary that can start a run, test binaries included, can forget it.
func init() {
	if len(os.Args) == 2 && os.Args[0] == runnerName {
		serve(kept.Run(os.Args[1]), child.HandedFile())
		os.Exit(0)
	}
}

// Start begins a run that belongs to no window or terminal, and returns once its program runs.
func (e Runner) Start(ctx context.Context, options Options) (report.KeptRun, error) {
	r, err := e.prepare(options)
	if err != nil {
		return report.KeptRun{}, err
	}
	k, err := r.keep(detached)
	if err == nil {
		err = child.Detach([]string{runnerName, string(k.run)}, k.lock)
		k.lock.Close()
	}
	if err != nil {
		k.discard()
		return report.KeptRun{}, report.NewProblem(report.CouldNotRun, "The run could not be started in the background", err.Error(), "See that the disk has room.")
	}
	return awaitBeginning(ctx, k.run)
}

func awaitBeginning(ctx context.Context, run kept.Run) (report.KeptRun, error) {
	for ; ; time.Sleep(10 * time.Millisecond) {
		entry, err := run.Read()
		if err != nil || entry.Begun || ctx.Err() != nil { // it has been asked for, and goes on
			return entry.KeptRun, err
		}
		if entry.State == report.Running {
			continue
		}
		failure := run.Report()
		if failure == nil || len(failure.Findings) == 0 {
			return entry.KeptRun, errors.New(entry.Summary)
		}
		_ = run.Delete()
		return report.KeptRun{}, &report.Problem{Finding: failure.Findings[0]}
	}
}

// serve is the runner's whole life.
func serve(run kept.Run, lock *os.File) {
	child.AllowManyFiles()
	// These are caught, not ignored, which the program would inherit. At a logout it is stopped politely.
	ending := make(chan os.Signal, 1)
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	signal.Notify(ending, syscall.SIGTERM, syscall.SIGINT)
	go func() {
		<-ending
		_ = run.AskToStop()
	}()

	k, err := resumeKeeping(run, lock, Options{})
	if err != nil {
		return
	}
	inspector, err := inspect.New()
	if err != nil {
		k.finish(job.Failure(err))
		return
	}
	inspector.State = state.Dir(filepath.Dir(filepath.Dir(string(run))))
	inspector.Txns.Journal = inspector.State.Journal()
	Runner{inspector}.serve(k)
}

func (e Runner) serve(k *keeper) {
	r, err := e.prepare(optionsOf(k.entry.Command))
	if err != nil {
		k.finish(job.Failure(err))
		return
	}
	if typed, done, err := k.run.OpenInput(); err == nil { // or it runs with no one able to type
		k.options.In, k.closeInput = typed, done
	}
	if result, _ := r.attend(context.Background(), k); result.Run != nil && !k.wasStopped {
		notify(e.System, child.Runner{}.Run, k.entry.Name()+" has ended", summaryWithoutData(result))
	}
}
