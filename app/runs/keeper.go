package runs

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"al.essio.dev/pkg/shellescape"

	"metalready/app/runs/kept"
	"metalready/probes/base/progress"
	"metalready/probes/model/report"
	"metalready/probes/watch"
)

// loadsKept is how many seconds of load the window charts.
const loadsKept = 120

// attendance says who sees a run through.
type attendance int

const (
	inTerminal attendance = iota
	detached
)

// keeper stores a run as it goes. Where its folder could not be made, the run goes on without.
type keeper struct {
	run        kept.Run // "" without a folder
	lock       *os.File
	entry      kept.Entry
	options    Options
	output     *kept.Output
	wasStopped bool
	closeInput func()

	mu   sync.Mutex
	live kept.Live
}

func (e Runner) store() kept.Store { return kept.Store(e.State.Runs()) }

// keep gives a keeper even with an error.
func (r running) keep(by attendance) (*keeper, error) {
	o := r.options
	o.Env = r.target.Path
	o.Dir, _ = filepath.Abs(o.Dir)
	k := &keeper{options: r.options, entry: kept.Entry{Command: o.toKeep(), Detached: by == detached}}
	k.entry.KeptRun = report.KeptRun{
		Program: o.Program, Command: shellescape.QuoteCommand(o.words()), Env: o.Env, Folder: o.Dir, Project: r.projectFolder(), Started: time.Now(),
	}
	run, lock, err := r.store().Create(k.entry)
	if err != nil {
		return k, err
	}
	return resumeKeeping(run, lock, r.options)
}

func resumeKeeping(run kept.Run, lock *os.File, options Options) (*keeper, error) {
	entry, err := run.Read()
	return &keeper{run: run, lock: lock, entry: entry, options: options, output: run.NewOutput()}, err
}

// connect has what the program prints, and what is noticed meanwhile, come here too.
func (k *keeper) connect(request *watch.Request) {
	request.In, request.Out, request.Err = k.options.In, k.options.Out, k.options.Err
	request.Copy, request.Alert, request.Detached = io.Discard, k.alert, k.entry.Detached
	if k.run == "" {
		return
	}
	request.Copy = k.output
	request.Started = func() {
		k.entry.Begun = true
		_ = k.run.Save(k.entry) // or Start waits for the run's end
	}
	if k.entry.Detached {
		request.Sink = k.noteLoad
	}
}

func (k *keeper) change(update func(*kept.Live)) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if update(&k.live); k.run != "" {
		k.run.SaveLive(k.live)
	}
}

func (k *keeper) noteLoad(event progress.Event) {
	if load, isOne := event.(progress.Load); isOne {
		k.change(func(live *kept.Live) { live.Loads = append(live.Loads[max(0, len(live.Loads)-loadsKept+1):], load) })
	}
}

func (k *keeper) alert(sentence string) {
	k.change(func(live *kept.Live) { live.Alerts = append(live.Alerts, sentence) })
	if k.options.Alert != nil {
		k.options.Alert(sentence)
	}
}

func (k *keeper) tellAhead(findings []report.Finding) {
	if len(findings) == 0 {
		return
	}
	k.change(func(live *kept.Live) { live.Ahead = findings })
	if k.options.Ahead != nil {
		k.options.Ahead(findings)
	}
}

// untilStopped gives a context that ends when someone asks for the run to stop.
func (k *keeper) untilStopped(parent context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := context.WithCancel(parent)
	if k.run != "" {
		go func() {
			if k.run.AwaitStop(ctx) {
				stop()
			}
		}()
	}
	return ctx, stop
}

// finish keeps the report, and only then lets the run count as over.
func (k *keeper) finish(result *report.Report) {
	if k.run == "" {
		return
	}
	k.output.Close()
	if k.closeInput != nil {
		k.closeInput()
	}
	k.entry.State, k.entry.Finished = report.Ended, time.Now()
	k.entry.Verdict, k.entry.Summary = result.Verdict, result.Summary
	if k.wasStopped {
		k.entry.State = report.Stopped
	}
	if result.Run != nil {
		k.entry.ExitStatus = &result.Run.ExitStatus
	}
	_ = k.run.SaveReport(result) // on a full disk the entry may still fit, or the run shows as lost
	_ = k.run.Save(k.entry)
	k.lock.Close()
}

// discard is for a program that never started.
func (k *keeper) discard() {
	if k.run != "" {
		_ = k.run.Delete()
	}
}
