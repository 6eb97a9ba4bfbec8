package engine

import (
	"context"

	"metalready/probes/machine"
	"metalready/probes/report"
)

// inspect judges an environment from its files. For one of ours it also gives the comparison.
func (e *Engine) inspect(ctx context.Context, t target, _ machine.Machine, deep bool) (*report.Report, *examined, error) {
	result := report.New(report.Pass, "Nothing wrong was found in its files.")
	result.Env = e.describeTarget(t)
	if t.record == nil {
		return result, nil, nil
	}
	seen, err := e.examine(ctx, t.record, deep)
	if err != nil {
		return nil, nil, err
	}
	if result.Findings = seen.drift.Findings(); len(result.Findings) > 0 {
		result.Verdict, result.Summary = report.Judge(nil, result.Findings), result.Findings[0].Title
	}
	return result, seen, nil
}
