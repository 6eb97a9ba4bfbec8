package inspect

import (
	"slices"

	"metalready/app/home"
	"metalready/installer/stack"
	"metalready/probes/model/report"
)

// RepairAction offers to repair an environment.
func RepairAction(env string) report.Action { return report.Offer(report.ActionRepair, env) }

func setupAction(choice stack.Choice) report.Action {
	return report.Action{ID: report.ActionSetup, Stack: choice.ID, Title: choice.Title, Why: choice.Why}.In("")
}

// WaysOut lists what is left when a repair cannot help: other stacks, then the bundle.
func (e *Inspector) WaysOut(t home.Target) []report.Action {
	var failed string
	if t.Record != nil {
		failed = t.Record.Stack
	}
	return e.waysOutOf(failed, t)
}

func (e *Inspector) waysOutOf(stackID string, t home.Target) (actions []report.Action) {
	if failed := e.Stacks.Get(stackID); failed != nil {
		for _, id := range failed.Fallbacks {
			// Only a GPU makes it worth leaving the framework.
			if choice, err := e.Stacks.Choose(id, e.Machine()); err == nil && (choice.Framework == failed.Framework || choice.Device == report.GPU) {
				actions = append(actions, setupAction(choice))
			}
		}
	}
	return append(actions, report.Offer(report.ActionBundle, t.Path))
}

// stackBehind gives the stack whose fallbacks suit the first trial that failed, or "". A framework
// that came with no stack of ours counts as its default one, if it failed on the GPU.
func (e *Inspector) stackBehind(t home.Target, trials []*trial) string {
	at := max(0, slices.IndexFunc(trials, (*trial).failed))
	if at == 0 && t.Record != nil {
		return t.Record.Stack
	}
	if choice, err := e.Stacks.Choose(trials[at].Framework.ID, e.Machine()); err == nil && trials[at].failedOnGPU() {
		return choice.ID
	}
	return ""
}
