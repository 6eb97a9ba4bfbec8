// Package runs starts the user's own programs, keeps each run, and reports on it.
package runs

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"metalready/app/home"
	"metalready/app/inspect"
	"metalready/app/job"
	"metalready/app/state"
	"metalready/probes/base/plainfile"
	"metalready/probes/base/progress"
	"metalready/probes/model/report"
	"metalready/probes/pyenv"
	"metalready/probes/watch"
)

// Runner is safe for concurrent use.
type Runner struct{ *inspect.Inspector }

// runsInRecord is how many an environment's record remembers.
const runsInRecord = 20

// running is a run that has been prepared, or is under way.
type running struct {
	Runner
	job     *job.Job
	target  home.Target
	options Options
	env     watch.Activated
	command []string // nil for a notebook
	choices state.ProjectChoices
}

// Watch runs the user's program in this terminal, and reports on it. The report is never nil, and has
// a Run unless the program could not be started. The program gets the app's signals, and ctx does not stop it.
func (e Runner) Watch(ctx context.Context, options Options) (*report.Report, error) {
	r, err := e.prepare(options)
	if err == nil {
		err = e.AwaitMachine(ctx, "")
	}
	if err != nil {
		return job.Failure(err), err
	}
	k, keepErr := r.keep(inTerminal)
	result, err := r.attend(ctx, k)
	if result.Run == nil {
		k.discard()
	} else if keepErr != nil {
		result.Notes = append(result.Notes, "This run was not kept: "+keepErr.Error())
	}
	return result, err
}

// prepare refuses what cannot be run, before anything is kept of it.
func (e Runner) prepare(options Options) (r running, err error) {
	r = running{Runner: e, options: options}
	if r.target, err = e.targetOf(options); err != nil {
		return r, err
	}
	if r.target.Chosen != "" && options.Chosen != nil {
		options.Chosen(r.target.Chosen)
	}
	r.env = watch.Activate(e.System, r.target.Path)
	if !options.isNotebook() {
		r.command, err = commandLine(options, r.env)
	} else if !isFile(options.path(options.Program)) {
		err = report.BadRequest("There is no file "+options.Program, "Name a script, a notebook or a command.")
	}
	if err == nil {
		r.choices, err = r.chooseOnCPU()
	}
	return r, err
}

// targetOf gives the environment that was named, or else that of the project which the program belongs to.
func (e Runner) targetOf(options Options) (home.Target, error) {
	return e.FindFor(options.Env, cmp.Or(options.codeFile(), options.codeFolder()))
}

// attend sees a run to its end, and keeps its report.
func (r running) attend(ctx context.Context, k *keeper) (*report.Report, error) {
	operation := job.RunOperation + " " + filepath.Base(r.options.Program)
	// A program may survive Ctrl-C, and the Mac must then stay awake. The log repeats the
	// program's last words, which the user has seen already.
	result, err := r.Do(context.WithoutCancel(ctx), operation, progress.Discard, func(j *job.Job) (_ *report.Report, err error) {
		if r.job = j; r.target.Record != nil {
			if r.target.Record, err = j.Use(ctx, r.target.Record, operation); err != nil {
				return nil, err
			}
		}
		return r.run(ctx, k)
	})
	k.finish(result)
	return result, err
}

func (r running) run(ctx context.Context, k *keeper) (*report.Report, error) {
	o := r.options
	ahead := r.linesAhead()
	k.tellAhead(ahead)
	request := watch.Request{
		Runner: r.job.Run, System: r.System, Env: r.env, Command: r.command, Dir: o.Dir, Device: o.Device, CUDAAsMPS: o.CUDAAsMPS,
		TF1: o.TF1, NoVerify: o.NoVerify, TraceNaN: o.TraceNaN, OnCPU: r.choices.OnCPU, Guard: r.guardForOneRun(),
	}
	k.connect(&request)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	var copy string
	if o.isNotebook() {
		var err error
		if copy, err = claimCopy(o.path(o.Program)); err != nil {
			return nil, report.BadRequest("The notebook's copy cannot be written: "+err.Error(), "Move the notebook to a folder that you may write to.")
		}
		request.Command = slices.Concat([]string{pyenv.Interpreter(r.target.Path)}, watch.NotebookArgs(o.path(o.Program), copy), o.Args)
	}
	lasting := context.WithoutCancel(ctx)
	stoppable, release := k.untilStopped(lasting)
	defer release()
	seen, err := watch.Run(stoppable, request)
	dropIfEmpty(copy)
	if err != nil {
		return nil, r.couldNotStart(request.Command[0], err)
	}
	k.wasStopped = stoppable.Err() != nil || seen.WasInterrupted()
	result := r.account(lasting, seen, k.wasStopped)
	result.Run.ID, result.Run.Wrote = k.entry.ID, r.filesWrittenSince(k.entry.Started, copy)
	if plainfile.Present(copy) {
		result.Files = []string{copy}
	}
	r.keepFaultScripts(lasting, result, seen.Scripts)
	result.Findings = withLinesAhead(result, ahead)
	r.remember(result)
	return result, nil
}

func (r running) couldNotStart(program string, err error) error {
	if !isFile(program) || program == pyenv.Interpreter(r.target.Path) {
		return report.NewProblem(report.PythonMissing, "The environment's Python could not be started", err.Error(), "Repair the environment.")
	}
	return report.NewProblem(report.CouldNotRun, filepath.Base(program)+" could not be started", err.Error(),
		"See that it is a program for this machine, and that you may execute it.")
}

// remember notes a run in its environment's record. Failing to does not change the result.
func (r running) remember(result *report.Report) {
	if r.target.Record != nil {
		past := report.PastRun{Time: time.Now(), Program: r.options.Program, Module: r.options.Module, Verdict: result.Verdict, Summary: summaryWithoutData(result)}
		if path, err := filepath.Abs(r.options.path(past.Program)); err == nil && !past.Module && plainfile.Present(path) {
			past.Program = path
		}
		if now, _ := r.State.Record(r.target.Record.Name); now != nil {
			now.Runs = append(now.Runs[max(0, len(now.Runs)-runsInRecord+1):], past)
			r.target.Record, _ = now, r.job.Save(now)
		}
	}
	result.Env = r.DescribeTarget(r.target)
}

// summaryWithoutData is for where others than the user may read it. An exception's message may hold data.
func summaryWithoutData(result *report.Report) string {
	if result.Exception == nil {
		return result.Summary
	}
	return strings.Replace(result.Summary, result.Exception.String(), result.Exception.Type+".", 1)
}

// FolderFor gives the folder in which the window runs a command: the project's, or else the home folder.
func (e Runner) FolderFor(env string) string {
	if t, err := e.Find(env); err == nil && t.Record != nil && t.Record.Project != nil {
		return t.Record.Project.Folder
	}
	return e.UserHome
}
