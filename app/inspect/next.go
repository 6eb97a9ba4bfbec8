package inspect

import (
	"slices"

	"al.essio.dev/pkg/shellescape"

	"metalready/app/home"
	"metalready/probes/model/report"
)

// RepairAction offers to repair an environment.
func RepairAction(env string) report.Action {
	return report.Action{ID: report.ActionRepair, Label: "Repair environment", Command: "metalready repair --env " + shellescape.Quote(env)}
}

func checkOnCPUAction(env string) report.Action {
	return report.Action{ID: report.ActionCheckCPU, Label: "Check on the CPU", Command: "metalready check --device cpu --env " + shellescape.Quote(env)}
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
				actions = append(actions, report.Action{ID: report.ActionSetup, Label: "Set up " + choice.Title, Stack: id, Command: "metalready setup --stack " + id})
			}
		}
	}
	return append(actions, report.Action{
		ID: report.ActionBundle, Label: "Export diagnostic bundle",
		Command: "metalready bundle --out metalready.zip --env " + shellescape.Quote(t.Path),
	})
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
