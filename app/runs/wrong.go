package runs

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"metalready/probes/base/child"
	"metalready/probes/base/lists"
	"metalready/probes/base/stored"
	"metalready/probes/model/report"
	"metalready/probes/pyenv"
	"metalready/probes/watch"
)

// mostScriptsTried keeps the wait for the report short: each try starts PyTorch anew.
const mostScriptsTried = 2

// leadWithWrongNumbers puts what the verifier found first, with its cures.
func (r running) leadWithWrongNumbers(result *report.Report, a watch.Account) {
	isAboutNumbers := func(f report.Finding) bool {
		return f.ID == report.SilentWrongResult || f.ID == report.LossNotFinite && a.Run.NaN != nil
	}
	ours := slices.DeleteFunc(slices.Clone(a.Findings), func(f report.Finding) bool { return !isAboutNumbers(f) })
	if len(ours) == 0 {
		return
	}
	cures := r.curesForNumbers(a)
	for at := range ours {
		ours[at].Cures = cures
	}
	result.Findings = append(ours, slices.DeleteFunc(result.Findings, isAboutNumbers)...)
	result.Next = append(cures, result.Next...)
	lead := ours[0].Title
	if len(a.Run.Wrong) > 0 {
		lead = a.Run.Wrong[0].After(lead)
	}
	result.Summary = lead + ". " + result.Summary
	if ours[0].Severity == report.Fail {
		result.Verdict = report.Fail
	}
}

func (r running) curesForNumbers(a watch.Account) (cures []report.Action) {
	if a.MendedBy != "" && r.target.Record != nil {
		upgrade := report.Action{ID: report.ActionAdd, Label: "Upgrade PyTorch", Packages: []string{"torch>=" + a.MendedBy}}
		cures = append(cures, upgrade.In(r.target.Argument()))
	}
	var names []string
	for _, wrong := range a.Run.Wrong {
		names = lists.AppendNew(names, wrong.Name)
	}
	if nan := a.Run.NaN; nan != nil && nan.CPUAgrees != nil && !*nan.CPUAgrees {
		names = lists.AppendNew(names, nan.Name)
	}
	names = slices.DeleteFunc(names, func(name string) bool { return slices.Contains(r.choices.OnCPU, name) })
	if len(names) > 0 {
		cures = append(cures, r.againAs(report.Action{ID: report.ActionOnCPU, Operations: names}))
	}
	if a.MayTraceNaN && !r.options.TraceNaN {
		cures = append(cures, r.again(report.ActionTraceNaN))
	}
	return cures
}

// keepFaultScripts saves the script for each wrong operation, and says whether it shows the fault alone.
func (r running) keepFaultScripts(ctx context.Context, result *report.Report, scripts map[string][]byte) {
	var saved []string
	for at, wrong := range result.Run.Wrong {
		name := strings.ReplaceAll(wrong.Name, "::", ".") + ".py"
		path := filepath.Join(r.State.Faults(), "show_"+name) // never a module's name, such as copy.py
		if scripts[name] != nil && (slices.Contains(saved, path) || stored.WritePrivate(path, scripts[name]) == nil) {
			result.Run.Wrong[at].Script, saved = path, lists.AppendNew(saved, path)
		}
	}
	result.Files = append(result.Files, saved...)
	for _, path := range saved[:min(len(saved), mostScriptsTried)] {
		note := filepath.Base(path) + " makes the same call with made-up numbers, but alone it did not show the fault, which may need your data or a long run."
		if r.showsFault(ctx, path) {
			note = filepath.Base(path) + " shows the fault alone, with none of your data. Attach it to a report to PyTorch."
		}
		result.Notes = append(result.Notes, note)
	}
}

func (r running) showsFault(ctx context.Context, script string) bool {
	const shown = 3 // the script's status; 1 is Python's own for an exception
	err := r.job.Run.Run(ctx, child.Command{
		Path: pyenv.Interpreter(r.target.Path), Args: []string{script}, Dir: filepath.Dir(script),
		Env: os.Environ(), Timeout: 30 * time.Second,
	})
	var failure *child.Error
	return errors.As(err, &failure) && failure.ExitStatus == shown
}
