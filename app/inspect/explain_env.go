package inspect

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"metalready/app/home"
	"metalready/probes/explain"
	"metalready/probes/model/report"
	"metalready/probes/pyenv"
)

// envOfLog finds the environment that a log's paths lie in. It only compares them with the
// environments that are known here, so a log cannot make the app look at any other place.
func (e *Inspector) envOfLog(text explain.Text) home.Target {
	if !text.NamesAPython() {
		return home.Target{}
	}
	byName := map[string]string{}
	for _, path := range e.knownEnvs() {
		resolved, err := filepath.EvalSymlinks(path)
		if err != nil {
			continue
		}
		byName[path], byName[resolved] = path, path
		if rest, isInHome := strings.CutPrefix(path, e.UserHome+"/"); isInHome {
			byName["~/"+rest] = path // as IPython writes it
		}
	}
	path := byName[text.ComesFrom(slices.Sorted(maps.Keys(byName)))]
	if path == "" {
		return home.Target{}
	}
	t, _ := e.Find(path) // one that has just gone is no choice
	return t
}

// knownEnvs leaves out others' environments in protected folders, since macOS would ask the user about those.
func (e *Inspector) knownEnvs() (paths []string) {
	records, _ := e.State.Records()
	for _, record := range records {
		paths = append(paths, record.Path)
	}
	for _, found := range e.Discover() {
		if !pyenv.IsProtected(e.System, found.Prefix, e.UserHome) {
			paths = append(paths, found.Prefix)
		}
	}
	return paths
}

// consultDoctor sets what the environment's files show beside what the log does.
func (e *Inspector) consultDoctor(ctx context.Context, result *report.Report, t home.Target, from string) {
	examined, _, err := e.Diagnose(ctx, t, DoctorOptions{From: from})
	if err != nil { // the log's answer stands without
		return
	}
	var others []string
	for _, fault := range examined.Findings {
		if !confirm(result, fault) && fault.Severity == report.Fail {
			others = append(others, fault.Title)
		}
	}
	if others != nil {
		result.Notes = append(result.Notes, "Doctor finds this wrong with "+examined.Env.Name+", which may lie behind it: "+strings.Join(others, ". ")+".")
		isOffered := slices.ContainsFunc(result.Next, func(action report.Action) bool { return action.ID == report.ActionDoctor })
		if !isOffered {
			result.Next = append(result.Next, report.Action{ID: report.ActionDoctor}.In(t.Argument()))
		}
	}
}

// confirm settles a finding of the log by Doctor's, where that is the same or one of its possible causes.
func confirm(result *report.Report, fault report.Finding) bool {
	for i := range result.Findings {
		finding := &result.Findings[i]
		switch {
		case finding.ID == fault.ID:
			finding.Certainty, finding.Maybe = report.Sure, nil
			finding.Evidence += "; Doctor finds it too: " + fault.Evidence
			return true
		case slices.ContainsFunc(finding.Maybe, func(maybe string) bool { return strings.HasPrefix(maybe, fault.ID+":") }):
			fault.Severity, fault.Certainty = finding.Severity, report.Likely
			fault.Evidence = finding.Evidence + "; Doctor finds: " + fault.Evidence
			result.Findings = slices.Insert(result.Findings, i, fault)
			result.Summary = result.Findings[0].Title
			return true
		}
	}
	return false
}
