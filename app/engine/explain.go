package engine

import (
	"context"
	"io"
	"os"
	"strings"

	"metalready/probes/diagnose"
	"metalready/probes/explain"
	"metalready/probes/model/report"
	"metalready/probes/pyenv"
	"metalready/probes/workload"
)

// ExplainOptions says where a log came from, if that is known.
type ExplainOptions struct{ Env, From string }

// Explain explains a log.
func (e *Engine) Explain(ctx context.Context, log io.Reader, options ExplainOptions) (*report.Report, error) {
	m, err := e.MachineFrom(options.From)
	if err != nil {
		return nil, err
	}
	known := explain.Context{Machine: m}
	if options.Env != "" {
		t, err := e.resolve(options.Env)
		if err != nil {
			return nil, err
		}
		env := pyenv.Read(t.path)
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
func (e *Engine) ExplainFile(ctx context.Context, path string, options ExplainOptions) (*report.Report, error) {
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

// causesIn gives the known causes in the output of one of the app's own children. Vague
// ones are left out, since the app knows the signal and the step.
func causesIn(output string) []report.Finding {
	answer, err := explain.Read(context.Background(), strings.NewReader(output), explain.Context{OwnRun: true})
	if err != nil || answer.Vague {
		return nil
	}
	for i := range answer.Findings {
		answer.Findings[i].Severity = report.Fail // whatever its kind, it stopped this run
	}
	return answer.Findings
}

func explained(result workload.Result) []report.Finding {
	return append(causesIn(result.Output), result.Findings...)
}
