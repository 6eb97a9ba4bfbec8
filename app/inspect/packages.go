package inspect

import (
	"cmp"
	"context"

	"metalready/app/home"
	"metalready/probes/diagnose"
	"metalready/probes/model/report"
)

// Packages lists what is installed in an environment, and why.
func (e *Inspector) Packages(ctx context.Context, env string) (*report.Report, error) {
	t, err := e.Find(env)
	if err != nil {
		return nil, err
	}
	result := report.NewListing()
	result.Env = e.DescribeTarget(t)
	if t.Record == nil {
		theirs, err := home.Read(ctx, t.Path)
		if err = cmp.Or(err, e.AwaitMachine(ctx, "")); err != nil {
			return nil, err
		}
		result.Packages = home.ListPackages(theirs, diagnose.Platform(theirs, e.Machine()), nil)
		return result, nil
	}
	seen, err := e.Examine(ctx, t.Record, false)
	if err != nil {
		return nil, err
	}
	if result.Packages = seen.Packages(); !seen.Drift.Healthy() {
		result.Verdict, result.Findings, result.Next = report.Warn, seen.Drift.Findings(), []report.Action{RepairAction(t.Record.Name)}
	}
	return result, nil
}

// History lists the changes to an environment of ours, the oldest first.
func (e *Inspector) History(env string) (*report.Report, error) {
	record, err := e.FindOurs(env)
	if err != nil {
		return nil, err
	}
	result := report.NewListing()
	result.Env, result.History = e.Describe(record), record.Events()
	return result, nil
}
