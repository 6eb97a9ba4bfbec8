package runs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"syscall"

	"metalready/probes/explain"
	"metalready/probes/machine"
	"metalready/probes/model/report"
	"metalready/probes/pyenv"
	"metalready/probes/watch"
	"metalready/probes/workload"
)

// account makes the report of a run. It leads with why the program died, or else where it computed.
func (r running) account(ctx context.Context, seen *watch.Observed, cancelled bool) *report.Report {
	m := r.Machine()
	_, installed := pyenv.Glance(r.target.Path)
	a := seen.Judge(watch.Setting{Device: r.options.Device, MacGPU: r.hasMacGPU(m), Installed: installed, Machine: m, NoVerify: r.options.NoVerify})
	a.Run.Program, a.Run.MovedToCPU = r.options.Program, r.forgetOnCPU(a.NoOperations)
	known := explain.Context{Machine: m, OwnRun: true, Framework: a.Framework, OnGPU: a.Run.Device == report.GPU}
	known.Redirected, known.FallsBack = r.options.CUDAAsMPS, r.fallsBack()
	stopped := cancelled || slices.Contains([]syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE}, seen.Signal)
	failed := seen.Status != 0 && !stopped

	result := &report.Report{}
	if failed || strings.Contains(strings.ToLower(seen.Errors), "command buffer") {
		if explained, err := r.ExplainIn(ctx, strings.NewReader(seen.Errors), r.target, known); err == nil {
			result = explained
		}
	}
	// Of all that is known, only dropped work matters in a program that ended well.
	causes := slices.DeleteFunc(result.Findings, func(f report.Finding) bool {
		return f.Kind == report.Harmless || !failed && f.ID != report.CommandBufferError
	})
	a.Findings = withoutToldRefusals(a.Findings, causes)
	if result.Schema, result.Run, result.Findings = report.Schema, &a.Run, append(append([]report.Finding{}, causes...), a.Findings...); !failed {
		result.Exception, result.Next, result.Notes = nil, nil, nil
	}
	result.Notes, result.Verdict = append(result.Notes, a.Notes...), report.Judge(nil, result.Findings)
	switch {
	case failed:
		result.Verdict, result.Summary = report.Fail, whyItDied(causes, result.Exception, a.Run)
		r.job.Sink.Logf("Its last words:\n%s", seen.Errors[max(0, len(seen.Errors)-8<<10):])
	case stopped:
		result.Verdict, result.Summary = report.Warn, strings.TrimSuffix("It was stopped. "+a.Sentence, ". ")+"."
	case len(causes) > 0:
		result.Summary = a.Sentence + ", but the GPU dropped some of its work."
	case len(a.Run.Frameworks) > 0:
		result.Summary = cmp.Or(a.Sentence, "It finished, and "+a.Run.Frameworks[0].Name+" was not seen to compute anything") + "."
	case a.Unwatched:
		result.Verdict, result.Summary = report.Warn, "It finished, but could not be watched."
	default:
		result.Summary = "It finished, and used none of " + watchedTitles() + "."
	}
	if a.Run.Guarded {
		result.Notes = append(result.Notes, "For this run only, TensorFlow had MetalReady's guard against the plug-in's two faults that give wrong numbers. "+
			"Without it your results may differ. Repair builds an environment that always has it.")
	}
	r.offerRedirect(result, a)
	if failed {
		r.judgeTensorFlow1(result)
	}
	r.leadWithWrongNumbers(result, a)
	return result
}

// watchedTitles lists the frameworks that a run would have noticed.
func watchedTitles() string {
	var titles []string
	for _, framework := range workload.Computing() {
		titles = append(titles, framework.Title)
	}
	last := len(titles) - 1
	return strings.Join(titles[:last], ", ") + " and " + titles[last]
}

// hasMacGPU reports whether any stack would train on this machine's GPU.
func (r running) hasMacGPU(m machine.Machine) bool {
	return m.OS == machine.MacOS && slices.ContainsFunc(r.Stacks.Survey(m), func(s report.Stack) bool { return s.Suits && s.Device == report.GPU })
}

func whyItDied(causes []report.Finding, exception *report.Exception, run report.Run) string {
	switch {
	case len(causes) > 0:
		return "It failed. " + causes[0].Title + "."
	case exception != nil:
		return "It failed with " + exception.String()
	case run.Signal != "":
		return "It was ended by the signal " + run.Signal + "."
	}
	return fmt.Sprintf("It ended with status %d.", run.ExitStatus)
}
