package cli

import (
	"context"
	"io"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"metalready/app/runs"
	"metalready/probes/model/report"
)

func (a *app) runCommand() *cobra.Command {
	var options runs.Options
	var reportPath string
	var background bool
	command := &cobra.Command{
		Use: "run COMMAND [ARG...]", Short: "Run your script, notebook or any command, and say whether the GPU computed it rightly", Args: cobra.MinimumNArgs(1),
		Long:    "Runs it in the activated environment, and passes its exit status on. The report goes to standard error. What follows COMMAND is the command's.",
		Example: "  metalready run train.py --epochs 3\n  metalready run --cuda-as-mps train.py\n  metalready run --report run.json -m package.train\n  metalready run --background bash train.sh",
	}
	command.Run = func(command *cobra.Command, args []string) {
		options.Program, options.Args, options.In, options.Out, options.Err = args[0], args[1:], a.In, a.Out, a.Err
		if background {
			a.action(func(ctx context.Context, _ []string) (*report.Report, error) {
				return a.start(ctx, options, reportPath)
			})(command, args)
			return
		}
		a.Out, a.OutTerminal = a.Err, a.ErrTerminal // standard output is the program's
		var result *report.Report
		a.action(func(ctx context.Context, _ []string) (_ *report.Report, err error) {
			result, err = a.run(ctx, options, reportPath)
			return result, err
		})(command, args)
		if file, ok := a.Out.(*reportFile); ok {
			a.deliver(file)
		}
		if result != nil && result.Run != nil {
			a.status = result.Run.ExitStatus
		}
	}
	flags := command.Flags()
	flags.SetInterspersed(false)
	envFlag(command, &options.Env)
	flags.BoolVarP(&options.Module, "module", "m", false, "COMMAND is a module's name")
	flags.StringVar(&options.Device, "device", "", "`cpu` keeps the frameworks off the GPU; with gpu, the report fails if they do not use it")
	flags.BoolVar(&options.CUDAAsMPS, "cuda-as-mps", false, "for this run, send what PyTorch code asks of CUDA to the Mac's GPU")
	flags.BoolVar(&options.TF1, "tf1", false, "run code for TensorFlow 1 on compat.v1")
	flags.BoolVar(&background, "background", false, "leave it running on its own; logs shows its output, and stop ends it")
	flags.BoolVar(&options.NoVerify, "no-verify", false, "do not compare PyTorch's results with the CPU's")
	flags.StringSliceVar(&options.OnCPU, "on-cpu", nil, "have the CPU compute PyTorch's operation `OP` in this project from now on; none moves all back")
	flags.BoolVar(&options.TraceNaN, "trace-nan", false, "watch every operation for the first NaN, which is slow")
	flags.StringVar(&reportPath, "report", "", "write the report to `FILE`, as JSON if it ends in .json; only an earlier report is replaced")
	return command
}

func checkRunOptions(options *runs.Options) (err error) {
	if options.NoVerify && options.TraceNaN {
		return report.BadRequest("--trace-nan is a part of verifying", "Leave out --no-verify.")
	}
	options.Device, err = deviceNamed(options.Device)
	return err
}

func (a *app) start(ctx context.Context, options runs.Options, reportPath string) (*report.Report, error) {
	if reportPath != "" {
		return nil, report.BadRequest("A run in the background keeps its own report", "Leave out --report. `metalready runs RUN --json` gives it afterwards.")
	}
	if err := checkRunOptions(&options); err != nil {
		return nil, err
	}
	options.Chosen = a.sayChosen
	started, err := a.engine.Runs.Start(ctx, options)
	if err != nil {
		return nil, err
	}
	return underWay(started), nil
}

func (a *app) run(ctx context.Context, options runs.Options, reportPath string) (*report.Report, error) {
	if err := checkRunOptions(&options); err != nil {
		return nil, err
	}
	if reportPath != "" {
		file, err := reportFileAt(reportPath, options.Out, options.Err)
		if err != nil {
			return nil, err
		}
		a.Out, a.OutTerminal, a.json = file, false, a.json || filepath.Ext(reportPath) == ".json"
	}
	if reportPath != "" || !a.json { // or a script reads standard error
		options.Alert = func(sentence string) {
			p := newPrinter(a.Err, a.ErrTerminal)
			p.line("\n%s %s", p.paint(colours[string(report.Fail)], runHeading), sentence)
		}
	}
	options.Chosen = a.sayChosen
	var told []report.Finding
	if reportPath == "" && !a.json {
		options.Ahead = func(findings []report.Finding) {
			told = findings
			printAhead(a.Err, a.ErrTerminal, findings)
		}
	}
	result, err := a.engine.Runs.Watch(ctx, options)
	result.Findings = slices.DeleteFunc(result.Findings, func(f report.Finding) bool {
		return slices.ContainsFunc(told, func(earlier report.Finding) bool { return earlier.ID == f.ID && earlier.Evidence == f.Evidence })
	})
	return result, err
}

// deliver prints a report that cannot be saved, so that it is not lost.
func (a *app) deliver(file *reportFile) {
	if err := file.save(); err != nil {
		newPrinter(a.Err, a.ErrTerminal).line("The report follows here, since it was not saved: %s", err)
		_, _ = file.WriteTo(a.Err) // there is nowhere else to turn
	}
}

func printAhead(out io.Writer, terminal bool, findings []report.Finding) {
	p := newPrinter(out, terminal)
	p.line("%s", p.paint(bold, "Before it runs"))
	for _, finding := range findings {
		p.finding(finding)
	}
	p.gap()
}

const runHeading = "MetalReady:"

// run leads a run's report, which follows the program's own output.
func (p *printer) run(r *report.Report) {
	p.line("")
	p.line("%s %s", p.paint(colours[string(r.Verdict)], runHeading), r.Summary)
	if r.Run.IsUnderWay {
		return
	}
	for _, fact := range r.Run.Facts() {
		p.field(fact[0], fact[1])
	}
}
