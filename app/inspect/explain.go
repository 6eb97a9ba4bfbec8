package inspect

import (
	"cmp"
	"context"
	"io"
	"os"
	"slices"

	"metalready/app/home"
	"metalready/app/job"
	"metalready/probes/base/lists"
	"metalready/probes/diagnose"
	"metalready/probes/explain"
	"metalready/probes/explain/logtext"
	"metalready/probes/model/report"
	"metalready/probes/pyenv"
	"metalready/probes/workload"
)

// ExplainOptions says where a log came from, if that is known.
type ExplainOptions struct {
	Env, From string
	NoEnv     bool // the user has said that it is none of those here, so none is picked by the log's paths
	Online    bool // the package index may be asked
}

// Explain explains a log.
func (e *Inspector) Explain(ctx context.Context, log io.Reader, options ExplainOptions) (*report.Report, error) {
	m, err := e.MachineFrom(ctx, options.From)
	if err != nil {
		return nil, err
	}
	var t home.Target
	if options.Env != "" {
		if t, err = e.Find(options.Env); err != nil {
			return nil, err
		}
	}
	text, err := explain.Load(ctx, log)
	if err != nil {
		return nil, err
	}
	if options.Env == "" && options.From == "" && !options.NoEnv { // a recorded machine's paths are not this one's
		t = e.envOfLog(text)
	}
	result, err := e.explainAsking(ctx, text, t, inEnv(explain.Context{Machine: m}, t), options)
	if err != nil || t.Path == "" {
		return result, err
	}
	if options.Env == "" {
		result.Notes = slices.Insert(result.Notes, 0, "Going by its paths, the log comes from the environment "+result.Env.Name+", in "+t.Path+".")
	}
	e.consultDoctor(ctx, result, t, options.From)
	return result, nil
}

// ExplainIn explains a log of an environment, whose Path may be "".
func (e *Inspector) ExplainIn(ctx context.Context, log io.Reader, t home.Target, known explain.Context) (*report.Report, error) {
	text, err := explain.Load(ctx, log)
	if err != nil {
		return nil, err
	}
	answer, err := text.Explain(inEnv(known, t))
	if err != nil {
		return nil, err
	}
	return e.reportOn(ctx, answer, t)
}

func inEnv(known explain.Context, t home.Target) explain.Context {
	if t.Path != "" {
		known.Env = pyenv.Read(t.Path)
		known.Platform = diagnose.Platform(known.Env, known.Machine)
	}
	return known
}

// explainAsking looks at what the log leaves open, and then reads it again.
func (e *Inspector) explainAsking(ctx context.Context, text explain.Text, t home.Target, known explain.Context, options ExplainOptions) (*report.Report, error) {
	answer, err := text.Explain(known)
	if err != nil {
		return nil, err
	}
	questions := answer.Questions
	if known.Env != nil && options.From == "" { // this Mac's answer would not be the recorded one's
		known.Learned = e.askEnvironment(ctx, known.Env, questions)
	}
	var notes []string
	if options.Online && len(questions.Packages) > 0 {
		known.Learned.Offers, notes = e.askIndex(ctx, t, questions.Packages)
	}
	if !known.Learned.IsEmpty() {
		answer, err = text.Explain(known)
	}
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		return nil, err
	}
	result, err := e.reportOn(ctx, answer, t)
	if err != nil {
		return nil, err
	}
	result.Notes = append(result.Notes, notes...)
	if !options.Online {
		result.AskOnline = lists.Map(questions.Packages, func(wanted explain.Wanted) string { return wanted.Name })
	}
	return result, nil
}

func (e *Inspector) reportOn(ctx context.Context, answer explain.Answer, t home.Target) (*report.Report, error) {
	if answer.Empty {
		return nil, report.BadRequest("There is nothing to explain", "Give the text of the error, from its first line to its last.")
	}
	result := report.New(report.Warn, "This is not recognised. It may be an ordinary error in the program; a check shows whether the environment is sound.")
	if result.Findings, result.Exception = answer.Findings, answer.Exception; len(answer.Findings) > 0 {
		result.Verdict, result.Summary = report.Judge(nil, answer.Findings), answer.Findings[0].Title
	}
	if len(answer.Findings) == 0 && len(answer.Hints) > 0 {
		result.Summary = "No fault of the environment is recognised. " + answer.Hints[0].Title + "."
	}
	if t.Path != "" {
		result.Env = e.DescribeTarget(t)
	}
	result.Next, result.Notes = e.clinicFor(ctx, t).prescribe(result.Findings), notesOn(answer)
	return result, nil
}

func notesOn(answer explain.Answer) (notes []string) {
	for _, hint := range answer.Hints {
		notes = append(notes, hint.Title+". "+hint.Fix)
	}
	for _, warned := range answer.Warned {
		notes = append(notes, "This shows only in a warning, or in an error that the program survived: "+warned.Title+". If you miss something because of it: "+warned.Fix)
	}
	for _, earlier := range answer.Earlier {
		notes = append(notes, "This shows earlier in the output, and may have no part in the failure: "+earlier.Title+". If it matters: "+earlier.Fix)
	}
	if answer.OtherPython != "" {
		notes = append(notes, "The log comes from the Python in "+answer.OtherPython+", which is not the environment that you chose.")
	}
	return notes
}

// ExplainFile explains the log in a file.
func (e *Inspector) ExplainFile(ctx context.Context, path string, options ExplainOptions) (*report.Report, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil || info.IsDir():
		return nil, report.BadRequest(path+" is not a file that can be read", "Name a log, a notebook or a crash report.")
	case info.Size() > logtext.MaxBytes:
		return nil, logtext.ErrTooLarge
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return e.Explain(ctx, file, options)
}

// Explained leads a workload's findings with the known causes in its output.
func Explained(result workload.Result) []report.Finding {
	return append(job.CausesIn(result.Output), result.Findings...)
}
