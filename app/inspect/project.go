package inspect

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"metalready/app/home"
	"metalready/app/state"
	"metalready/probes/base/progress"
	"metalready/probes/model/report"
	"metalready/probes/project"
	"metalready/probes/proof"
	"metalready/probes/pycode"
	"metalready/probes/pyenv"
)

// noticeProject reads an environment's project again, and says in a report if it has changed.
// It gives nil where there is none to read.
func noticeProject(record *state.Record, result *report.Report) *project.Project {
	if record == nil || record.Project == nil {
		return nil
	}
	read, err := project.Read(record.Project.Paths...)
	if err != nil {
		result.Notes = append(result.Notes, fmt.Sprintf("Its project cannot be read: %v. If it has moved, run `metalready setup --name %s --project NEW_PLACE`.", err, record.Name))
		return nil
	}
	if read.Digest() != record.Project.Digest {
		result.Notes = append(result.Notes, "What its project needs has changed since it was built.")
		result.Next = append(result.Next, report.Offer(report.ActionSync, record.Name))
	}
	return read
}

// projectChanged is for a listing, so it keeps out of folders that make macOS ask for consent.
func (e *Inspector) projectChanged(env *report.Env) bool {
	record, _ := e.State.Record(env.Name)
	if record == nil || pyenv.IsProtected(e.System, env.Project.Folder, e.UserHome) {
		return false
	}
	var seen report.Report
	return noticeProject(record, &seen) != nil && len(seen.Next) > 0
}

// proveProject adds to a report how many of the project's programs can start, and what stops the others.
func (c checker) proveProject(ctx context.Context, t home.Target, made *proof.Proof, result *report.Report) error {
	read := noticeProject(t.Record, result)
	if read == nil {
		return nil
	}
	if made == nil {
		needs := read.Code.Needs()
		if len(read.Code.Imports) == 0 {
			needs.Names = append(needs.Names, c.outermostModules(ctx, t.Record)...)
		}
		c.Sink(progress.Stage{ID: progress.StageCheck, Title: "Look for each name that the code uses"})
		outcomes, err := proof.Python{Run: c.Run, Prefix: t.Path}.Try(ctx, needs.Names)
		if err != nil || len(outcomes) == 0 {
			return err
		}
		made = proof.Judge(needs, outcomes, pyenv.Read(t.Path))
	}
	verdict := made.Verdict()
	result.Summary, result.Notes = strings.TrimSpace(result.Summary+" "+verdict.Sentence), append(result.Notes, verdict.Notes...)
	if len(verdict.ToAdd) > 0 {
		add := report.Action{ID: report.ActionAdd, Label: "Add What Is Missing", Packages: verdict.ToAdd}
		result.Next = slices.Insert(result.Next, 0, add.In(t.Record.Name))
	}
	isMendable := func(f report.Finding) bool {
		return slices.Contains(proof.Mendable, f.ID) && f.ID != report.ProjectImportMissing
	}
	isSync := func(a report.Action) bool { return a.ID == report.ActionSync }
	isNew := len(read.Code.Imports) > 0 && t.Record.Project.Searched != made.Digest()
	if isNew && slices.ContainsFunc(verdict.Findings, isMendable) && !slices.ContainsFunc(result.Next, isSync) {
		search := report.Action{ID: report.ActionSync, Label: "Find Releases That Fit"}
		result.Next = slices.Insert(result.Next, 0, search.In(t.Record.Name))
	}
	result.Checks, result.Findings = append(result.Checks, verdict.Check), append(result.Findings, verdict.Findings...)
	report.WorstFirst(result.Findings)
	result.Verdict = report.Judge(result.Checks, result.Findings)
	return nil
}

// outermostModules stands in for code that is not there: the modules of the packages that were
// asked for, and that no other one needs.
func (c checker) outermostModules(ctx context.Context, record *state.Record) (modules []pycode.Taken) {
	seen, err := c.Compare(ctx, record, false)
	if err != nil {
		return nil
	}
	for _, pkg := range seen.Packages() {
		if installed := seen.Env.Find(pkg.Manager, pkg.Name); pkg.Origin == report.Asked && len(pkg.NeededBy) == 0 && installed != nil {
			for _, name := range installed.Modules() {
				modules = append(modules, pycode.Taken{Module: name, Whole: name, Where: pkg.Name + " " + pkg.Version, Need: pycode.AtStart})
			}
		}
	}
	return modules
}
