package bundle

import (
	"fmt"
	"slices"
	"strings"

	"metalready/app/runs/kept"
	"metalready/probes/model/report"
)

// leftOut stands where the user's program would be quoted. What it prints may be anything, such
// as a patient's record, so no redaction can make it safe.
const leftOut = "What the program printed is left out."

// withoutQuotes gives of a report on the user's program only what was not read from its output.
// It names what stays, so that a new field stays out.
func withoutQuotes(r *report.Report) *report.Report {
	safe := report.New(r.Verdict, leftOut)
	safe.Machine, safe.Env = r.Machine, r.Env
	if r.Run != nil {
		run := *r.Run
		safe.Run, run.Wrote = &run, nil
		safe.Summary = fmt.Sprintf("It ended with status %d. %s", r.Run.ExitStatus, leftOut)
	}
	for _, f := range r.Findings {
		// Even a title may hold words of the output.
		safe.Findings = append(safe.Findings, report.Finding{ID: f.ID, Kind: f.Kind, Severity: f.Severity, Certainty: f.Certainty, Title: f.ID})
	}
	return safe
}

// withoutPastFailures takes out why the environment's earlier runs failed, which their output told.
func withoutPastFailures(r *report.Report) *report.Report {
	if r.Env == nil {
		return r
	}
	safe, env := *r, *r.Env
	safe.Env, env.Runs = &env, slices.Clone(env.Runs)
	for i, past := range env.Runs {
		if past.Verdict == report.Fail {
			env.Runs[i].Summary = "It failed. " + leftOut
		}
	}
	return &safe
}

// withoutArguments takes out the commands of a run's cures, which repeat its arguments.
func withoutArguments(r *report.Report) *report.Report {
	if r.Run == nil {
		return r
	}
	safe := *r
	safe.Next, safe.Runs, safe.Findings = nil, nil, slices.Clone(r.Findings)
	for i := range safe.Findings {
		safe.Findings[i].Cures = nil
	}
	return &safe
}

// learnArguments finds the secrets among those of the kept runs, since a program may print its arguments.
func (s *sieve) learnArguments(runs kept.Store) {
	for _, run := range runs.All() {
		entry, _ := run.Read()
		var words []string
		for _, argument := range entry.Command.Args { // one may be a whole line for a shell
			words = append(words, strings.Fields(argument)...)
		}
		for at, word := range words {
			name, value, hasValue := strings.Cut(word, "=")
			if !hasValue && strings.HasPrefix(word, "-") && at+1 < len(words) && !strings.HasPrefix(words[at+1], "-") {
				value = words[at+1]
			}
			s.value(strings.TrimLeft(name, "-"), value)
			s.value("", word)
		}
	}
}
