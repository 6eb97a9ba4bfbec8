package runs

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"metalready/probes/explain"
	"metalready/probes/explain/logfacts"
	"metalready/probes/model/report"
	"metalready/probes/watch"
)

// explainText gives a report with only the causes in a text, and is never nil.
func (r running) explainText(ctx context.Context, text string, known explain.Context) *report.Report {
	result, err := r.ExplainIn(ctx, strings.NewReader(text), r.target, known)
	if err != nil {
		return &report.Report{}
	}
	result.Findings = slices.DeleteFunc(result.Findings, func(f report.Finding) bool { return f.Kind == report.Harmless })
	return result
}

// explainException goes by the watch's word on an exception, where the output has lost it.
func (r running) explainException(ctx context.Context, exception *report.Exception, known explain.Context) *report.Report {
	known.End = logfacts.ByException
	result := r.explainText(ctx, exception.String(), known)
	result.Exception = exception
	return result
}

// explainFailure finds what a program died of, and tells that from what it printed on its way.
func (r running) explainFailure(ctx context.Context, seen *watch.Observed, known explain.Context) *report.Report {
	signal, last := seen.FatalSignal(), seen.LastEnd()
	switch {
	case signal == syscall.SIGKILL: // it comes from outside, whatever was printed
		return r.explainText(ctx, "Python was ended by signal SIGKILL", known)
	case signal != 0:
		known.End = logfacts.BySignal
		result := r.explainText(ctx, seen.Errors, known)
		result.Exception = nil
		return result
	case refusedArguments(seen):
		return &report.Report{}
	case last == nil:
		return r.explainText(ctx, seen.Errors, known)
	case last.Exception == nil:
		known.End = logfacts.ByExit
		return r.explainText(ctx, seen.Errors, known)
	case slices.Contains(passedOn, last.Exception.Type):
		ofChild, hasTraceback := untilChildsTraceback(seen.Errors)
		if !hasTraceback || last.Exception.Type != "CalledProcessError" { // Explain knows the forms of the others
			return r.explainText(ctx, seen.Errors, known)
		}
		known.End = logfacts.ByException
		return r.explainText(ctx, ofChild, known)
	}
	known.End = logfacts.ByException
	result := r.explainText(ctx, seen.Errors, known)
	if result.Exception == nil || !strings.HasSuffix(result.Exception.Type, last.Exception.Type) {
		return r.explainException(ctx, last.Exception, known)
	}
	return result
}

// passedOn has the exceptions by which a launcher says no more than that its child failed.
var passedOn = []string{"CalledProcessError", "ChildFailedError", "ProcessExitedException", "ProcessRaisedException"}

// untilChildsTraceback cuts the last traceback off, and says whether there is one before it.
func untilChildsTraceback(output string) (before string, found bool) {
	const heading = "Traceback (most recent call last)"
	before = output[:max(0, strings.LastIndex(output, heading))]
	return before, strings.Contains(before, heading)
}

// complaintOfUsage is the last line of argparse and optparse, or of Click.
var complaintOfUsage = regexp.MustCompile(`^\S.*: error: |^Error: (Missing (option|argument|command)|No such (option|command)|Invalid value|Got unexpected extra)`)

func refusedArguments(seen *watch.Observed) bool {
	const statusOfUsage = 2
	lines := seen.LastLines()
	return seen.Status == statusOfUsage && strings.Contains(strings.ToLower(seen.Errors), "usage:") &&
		slices.ContainsFunc(lines[max(0, len(lines)-2):], complaintOfUsage.MatchString)
}

func whyItDied(causes []report.Finding, exception *report.Exception, run report.Run) string {
	switch {
	case run.Signal == "SIGKILL":
		return "It was killed (SIGKILL), as the system does when memory runs out."
	case len(causes) > 0:
		return "It failed. " + causes[0].Title + "."
	case exception != nil:
		return "It failed with " + exception.String()
	case run.Signal != "":
		return "It was ended by the signal " + run.Signal + "."
	}
	return fmt.Sprintf("It ended with status %d.", run.ExitStatus)
}

// diedOnTheWay gives the Pythons that a shell script went on without. Those given by -c are left
// out: with them a script asks whether a package is there.
func diedOnTheWay(seen *watch.Observed) []watch.PythonEnd {
	ends := seen.PythonEnds()
	if seen.IsPython() {
		return nil
	}
	if len(ends) > 0 && seen.Status != 0 && seen.FatalSignal() == 0 {
		ends = ends[:len(ends)-1] // that one is the run's own end
	}
	if seen.FatalSignal() == 0 {
		ends = append(ends, signalledIn(seen.Errors)...)
	}
	return slices.DeleteFunc(ends, func(end watch.PythonEnd) bool {
		return end.Exception == nil || end.Program == "-c" || end.Program == "-" || end.Exception.Type == "KeyboardInterrupt"
	})
}

// A Python that a signal ends can note nothing, but bash says so. It is a Mac's sh too.
var (
	shellsNotice = regexp.MustCompile(`: line \d+: +\d+ (Killed|Segmentation fault|Abort|Bus error)[^\n]*?(\S+\.py|\bpython[\d.]* -m \S+)`)
	signalNames  = map[string]string{"Killed": "SIGKILL", "Segmentation fault": "SIGSEGV", "Abort": "SIGABRT", "Bus error": "SIGBUS"}
)

func signalledIn(output string) (ends []watch.PythonEnd) {
	for _, notice := range shellsNotice.FindAllStringSubmatch(output, -1) {
		ends = append(ends, watch.PythonEnd{Program: notice[2], Exception: &report.Exception{Type: signalNames[notice[1]]}})
	}
	return ends
}

// wordDeath leaves out the exception's message, since a summary goes into the environment's record.
func wordDeath(death watch.PythonEnd) string {
	return filepath.Base(death.Program) + " failed with " + death.Exception.Type + "."
}

// findingOnDeaths stands after the cause of a failure, which may have come of them.
func findingOnDeaths(deaths []watch.PythonEnd) report.Finding {
	var names, accounts []string
	for _, death := range deaths {
		name := filepath.Base(death.Program)
		place := report.Place{File: death.Exception.File, Line: death.Exception.Line}
		names, accounts = append(names, name), append(accounts, place.After(name+": "+death.Exception.String()))
	}
	const shown = 3
	finding := report.Risky(report.StepFailed, "The script went on after "+report.Few(names)+" had failed", strings.Join(accounts[:min(len(accounts), shown)], "\n"),
		"Mend that first: what came after may have lacked its results. With `set -e` at its top, a shell script stops at the first failure.")
	finding.Kind, finding.Details = report.Code, accounts
	return finding
}
