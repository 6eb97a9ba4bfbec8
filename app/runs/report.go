package runs

import (
	"cmp"
	"context"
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
func (r running) account(ctx context.Context, seen *watch.Observed, stopped bool) *report.Report {
	m := r.Machine()
	_, installed := pyenv.Glance(r.target.Path)
	a := seen.Judge(watch.Setting{Device: r.options.Device, MacGPU: r.hasMacGPU(m), Installed: installed, Machine: m, NoVerify: r.options.NoVerify})
	a.Run.Program, a.Run.MovedToCPU = r.options.Program, r.forgetOnCPU(a.NoOperations)
	known := explain.Context{Machine: m, OwnRun: true, Framework: a.Framework, OnGPU: a.Run.Device == report.GPU}
	known.Redirected, known.FallsBack = r.options.CUDAAsMPS, r.fallsBack()
	failed, deaths := seen.Status != 0 && !stopped, diedOnTheWay(seen)

	result := &report.Report{}
	switch {
	case failed:
		result = r.explainFailure(ctx, seen, known)
	case len(deaths) > 0:
		result = r.explainException(ctx, deaths[0].Exception, known)
		result.Exception = nil // the finding on the deaths has it
	}
	var dropped []report.Finding
	if !failed {
		dropped = r.droppedWork(ctx, seen, known)
	}
	causes := slices.Concat(result.Findings, dropped)
	if failed && len(causes) == 0 && result.Exception == nil || seen.FatalSignal() == syscall.SIGKILL && !stopped {
		result.LastLines = seen.LastLines()
	}
	result.Schema, result.Run = report.Schema, &a.Run
	observed := withoutToldRefusals(a.Findings, causes)
	result.Findings = append([]report.Finding{}, slices.Concat(causes, observed)...)
	if len(deaths) > 0 {
		result.Findings = slices.Insert(result.Findings, len(causes), findingOnDeaths(deaths))
	}
	result.Notes, result.Verdict = append(result.Notes, a.Notes...), report.Judge(nil, result.Findings)
	switch {
	case failed:
		result.Verdict, result.Summary = report.Fail, whyItDied(causes, result.Exception, a.Run)
		if refusedArguments(seen) {
			result.Summary = "It did not accept its arguments."
		} else if len(deaths) > 0 && result.LastLines != nil {
			result.Summary += " Before that, " + wordDeath(deaths[0])
		}
		r.job.Sink.Logf("Its last words:\n%s", seen.Errors[max(0, len(seen.Errors)-8<<10):])
	case stopped:
		tellOfStop(result, seen, a.Sentence)
	case len(deaths) > 0:
		result.Summary = "It finished, but on the way " + wordDeath(deaths[0])
	case len(dropped) > 0:
		result.Summary = cmp.Or(a.Sentence, "It finished") + ", but the GPU dropped some of its work."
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

// droppedWork is all that matters in the output of a program that did not fail.
func (r running) droppedWork(ctx context.Context, seen *watch.Observed, known explain.Context) []report.Finding {
	if !strings.Contains(strings.ToLower(seen.Errors), "command buffer") {
		return nil
	}
	return slices.DeleteFunc(r.explainText(ctx, seen.Errors, known).Findings, func(f report.Finding) bool { return f.ID != report.CommandBufferError })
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
