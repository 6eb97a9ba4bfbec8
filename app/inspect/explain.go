package inspect

import (
	"context"
	"io"
	"os"

	"metalready/app/job"
	"metalready/probes/diagnose"
	"metalready/probes/explain"
	"metalready/probes/model/report"
	"metalready/probes/pyenv"
	"metalready/probes/workload"
)

// ExplainOptions says where a log came from, if that is known.
type ExplainOptions struct{ Env, From string }

// Explain explains a log.
func (e *Inspector) Explain(ctx context.Context, log io.Reader, options ExplainOptions) (*report.Report, error) {
	m, err := e.MachineFrom(options.From)
	if err != nil {
		return nil, err
	}
	known := explain.Context{Machine: m}
	if options.Env != "" {
		t, err := e.Find(options.Env)
		if err != nil {
			return nil, err
		}
		env := pyenv.Read(t.Path)
		known.Platform, known.Python = diagnose.Platform(env, m), env.Python
	}
	answer, err := explain.Read(ctx, log, known)
	switch {
	case err != nil:
		return nil, err
	case answer.Empty:
		return nil, report.BadRequest("There is nothing to explain", "Give the text of the error, from its first line to its last.")
	}
	result := report.New(report.Warn, "This is not recognised. It may be an ordinary error in the program; a check shows whether the environment is sound.")
	if result.Findings = answer.Findings; len(answer.Findings) > 0 {
		result.Verdict, result.Summary = report.Judge(nil, answer.Findings), answer.Findings[0].Title
	}
	return result, nil
}

// ExplainFile explains the log in a file.
func (e *Inspector) ExplainFile(ctx context.Context, path string, options ExplainOptions) (*report.Report, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil || info.IsDir():
		return nil, report.BadRequest(path+" is not a file that can be read", "Name a log, a notebook or a crash report.")
	case info.Size() > explain.MaxBytes:
		return nil, explain.ErrTooLarge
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
