// Package runs starts the user's own programs, and reports on them.
package runs

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"metalready/app/home"
	"metalready/app/inspect"
	"metalready/app/job"
	"metalready/app/state"
	"metalready/assets"
	"metalready/probes/base/plainfile"
	"metalready/probes/base/progress"
	"metalready/probes/machine"
	"metalready/probes/model/report"
	"metalready/probes/project"
	"metalready/probes/pycode"
	"metalready/probes/pyenv"
	"metalready/probes/watch"
	"metalready/probes/workload"
)

// Runner is safe for concurrent use.
type Runner struct{ *inspect.Inspector }

// Options says what to run.
type Options struct {
	Env       string
	Program   string // a script or a notebook, or with Module a module's name
	Module    bool
	Args      []string
	Dir       string // "" is the current folder
	Device    string
	CUDAAsMPS bool
	TF1       bool
	NoVerify  bool
	TraceNaN  bool
	OnCPU     []string // operations to add to those that the project has on the CPU
	In        io.Reader
	Out, Err  io.Writer
	// Ahead hears of the lines that will not work here, before the program starts. It may be nil.
	Ahead func([]report.Finding)
	// Alert hears of wrong numbers as soon as they are found. It may be nil.
	Alert func(sentence string)
}

func (o Options) isNotebook() bool {
	return !o.Module && strings.EqualFold(filepath.Ext(o.Program), ".ipynb")
}

// keptRuns is how many an environment's record remembers.
const keptRuns = 20

// Watch runs the user's program and reports on it. The report is never nil, and has a Run unless
// the program could not be started. With a nil sink it gets the app's signals, and ctx does not stop it.
func (e Runner) Watch(ctx context.Context, options Options, sink progress.Sink) (*report.Report, error) {
	t, err := e.Find(options.Env)
	if err == nil && !options.Module && options.Program != "-" && !plainfile.Present(options.Program) {
		err = report.BadRequest("There is no file "+options.Program, "Name a script or a notebook, or a module with -m.")
	}
	if err == nil {
		err = e.AwaitMachine(ctx, "")
	}
	if err != nil {
		return job.Failure(err), err
	}
	lasting := ctx
	if sink == nil { // a program may survive Ctrl-C, and the Mac must then stay awake
		lasting = context.WithoutCancel(ctx)
	}
	operation := job.RunOperation + " " + filepath.Base(options.Program)
	// The log repeats the program's last words, which the caller has shown already.
	return e.Do(lasting, operation, progress.Discard, func(j *job.Job) (_ *report.Report, err error) {
		if t.Record != nil {
			if t.Record, err = j.Use(ctx, t.Record, operation); err != nil {
				return nil, err
			}
		}
		return running{Runner: e, job: j, target: t, options: options}.run(ctx, sink)
	})
}

// running is a run under way.
type running struct {
	Runner
	job     *job.Job
	target  home.Target
	options Options
	choices state.ProjectChoices
}

func (r running) run(ctx context.Context, sink progress.Sink) (*report.Report, error) {
	o := r.options
	var err error
	if r.choices, err = r.chooseOnCPU(); err != nil {
		return nil, err
	}
	ahead := r.linesAhead()
	if o.Ahead != nil && len(ahead) > 0 {
		o.Ahead(ahead)
	}
	request := watch.Request{
		Runner: r.job.Run, System: r.System, Prefix: r.target.Path, Dir: o.Dir, Device: o.Device, CUDAAsMPS: o.CUDAAsMPS,
		TF1: o.TF1, Guard: r.guardForOneRun(), In: o.In, Out: o.Out, Err: o.Err, Sink: sink,
		NoVerify: o.NoVerify, TraceNaN: o.TraceNaN, OnCPU: r.choices.OnCPU, Alert: o.Alert,
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	var copy string
	switch {
	case o.Module:
		request.Args = []string{"-m", o.Program}
	case o.isNotebook():
		if copy, err = claimCopy(o.Program); err != nil {
			return nil, report.BadRequest("The notebook's copy cannot be written: "+err.Error(), "Move the notebook to a folder that you may write to.")
		}
		request.Args = watch.NotebookArgs(o.Program, copy)
	case o.Program != "-" && o.Program[0] == '-':
		request.Args = []string{"./" + o.Program}
	default:
		request.Args = []string{o.Program}
	}
	request.Args = append(request.Args, o.Args...)
	if sink == nil {
		ctx = context.WithoutCancel(ctx)
	}
	seen, err := watch.Run(ctx, request)
	dropIfEmpty(copy)
	if err != nil {
		return nil, report.NewProblem(report.PythonMissing, "The environment's Python could not be started", err.Error(), "Repair the environment.")
	}
	result := r.account(context.WithoutCancel(ctx), seen, ctx.Err() != nil)
	if plainfile.Present(copy) {
		result.Files = []string{copy}
	}
	r.keepFaultScripts(context.WithoutCancel(ctx), result, seen.Scripts)
	result.Findings = withLinesAhead(result.Findings, ahead)
	r.remember(result)
	return result, nil
}

// withLinesAhead gives the lines to a finding of their kind, or else lists them after all others.
func withLinesAhead(findings, ahead []report.Finding) []report.Finding {
	ofRun := len(findings)
	for _, lines := range ahead {
		if at := slices.IndexFunc(findings[:ofRun], func(f report.Finding) bool { return f.ID == lines.ID }); at >= 0 {
			findings[at].Evidence, findings[at].Details = findings[at].Evidence+"; "+lines.Evidence, lines.Details
		} else {
			findings = append(findings, lines)
		}
	}
	return findings
}

// withPlugin gives the framework whose plug-in for the GPU is in the environment, or nil.
func (r running) withPlugin() *workload.Framework {
	frameworks, _ := workload.Frameworks()
	python, _ := pyenv.Glance(r.target.Path)
	for _, f := range frameworks {
		if f.Plugin == nil {
			continue
		}
		if plugins, _ := os.ReadDir(filepath.Join(r.target.Path, pyenv.SitePackagesOf(python), f.Plugin.Folder)); len(plugins) > 0 {
			return f
		}
	}
	return nil
}

// guardForOneRun gives the guard's code, if the environment is someone else's and has the plug-in.
func (r running) guardForOneRun() []byte {
	f := r.withPlugin()
	if r.target.Record != nil || f == nil || f.Guard == nil {
		return nil
	}
	code, _ := assets.Files.ReadFile("frameworks/" + f.ID + "/guard.py")
	return code
}

// remember keeps a run for the environment's page. Failing to does not change the result.
func (r running) remember(result *report.Report) {
	if r.target.Record != nil {
		past := report.PastRun{Time: time.Now(), Program: r.options.Program, Module: r.options.Module, Verdict: result.Verdict, Summary: result.Summary}
		if result.Exception != nil { // its message may hold data, and a record is read by more than its user
			past.Summary = strings.Replace(past.Summary, result.Exception.String(), result.Exception.Type+".", 1)
		}
		if path, err := filepath.Abs(past.Program); err == nil && !past.Module {
			past.Program = path
		}
		if now, _ := r.State.Record(r.target.Record.Name); now != nil {
			now.Runs = append(now.Runs[max(0, len(now.Runs)-keptRuns+1):], past)
			r.target.Record, _ = now, r.job.Save(now)
		}
	}
	result.Env = r.DescribeTarget(r.target)
}

// linesAhead points at the program's lines that will not work here.
func (r running) linesAhead() []report.Finding {
	_, versions := pyenv.Glance(r.target.Path)
	host := pycode.Host{Machine: r.Machine(), CUDA: r.options.CUDAAsMPS || plainfile.Present("/dev/nvidiactl")}
	host.Keras, _ = strconv.Atoi(pycode.Top(versions["keras"]))
	if r.options.Device != report.CPU {
		host.OnGPU = r.frameworksOnGPU(host.Machine, versions)
	}
	return project.ReadProgram(r.programFile()).Pitfalls(host)
}

func (r running) programFile() string {
	path := r.options.Program
	if r.options.Module { // only one that lies in the folder is the user's own
		if path = filepath.Join(r.options.Dir, strings.ReplaceAll(path, ".", "/")); plainfile.Present(path + "/__main__.py") {
			path += "/__main__"
		}
		path += ".py"
	}
	return path
}

// frameworksOnGPU names those whose work would meet the GPU's limits in this run.
func (r running) frameworksOnGPU(m machine.Machine, versions map[string]string) (ids []string) {
	if r.hasMacGPU(m) && !r.options.CUDAAsMPS { // the redirect sees to float64 too
		for _, f := range workload.Computing() {
			if f.Plugin == nil && f.MeantForGPU(func(name string) string { return versions[name] }) {
				ids = append(ids, f.ID)
			}
		}
	}
	if f := r.withPlugin(); f != nil {
		ids = append(ids, f.ID)
	}
	return ids
}

// FolderFor gives the folder in which the window runs a module: the project's, or else the home folder.
func (e Runner) FolderFor(env string) string {
	if t, err := e.Find(env); err == nil && t.Record != nil && t.Record.Project != nil {
		return t.Record.Project.Folder
	}
	return e.UserHome
}
