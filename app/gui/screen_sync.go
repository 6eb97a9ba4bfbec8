package gui

import (
	"context"

	"metalready/app/engine"
	"metalready/app/state"
	"metalready/probes/model/report"
)

// driveSync applies a project's changes. keepFramework is nil for what was chosen before.
func (u *ui) driveSync(f flow, env string, keepFramework *bool) {
	f.request = &state.Request{Env: env, Action: report.ActionSync, KeepFramework: keepFramework}
	f.form = func(f flow, proposal *report.Report) *planForm {
		if proposal.Plan == nil || proposal.Plan.Project == nil || proposal.Plan.Project.Release == nil {
			return nil
		}
		return &planForm{content: releaseSelect(proposal.Plan.Project.Release, func(keep bool) { u.driveSync(f, env, &keep) })}
	}
	u.drive(f, func(ctx context.Context, choices engine.Choices) (*engine.Change, error) {
		options := engine.SyncOptions{PackageOptions: choices.ForPackages(env), Guesses: choices.Guesses}
		options.KeepFramework = keepFramework
		return u.engine.PlanSync(ctx, options)
	})
}
