package inspect

import (
	"al.essio.dev/pkg/shellescape"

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
func (e *Inspector) WaysOut(t Target) []report.Action {
	var actions []report.Action
	if t.Record != nil && e.Stacks.Get(t.Record.Stack) != nil {
		for _, id := range e.Stacks.Get(t.Record.Stack).Fallbacks {
			if choice, err := e.Stacks.Choose(id, e.Machine()); err == nil {
				actions = append(actions, report.Action{ID: report.ActionSetup, Label: "Set up " + choice.Title, Stack: id, Command: "metalready setup --stack " + id})
			}
		}
	}
	return append(actions, report.Action{
		ID: report.ActionBundle, Label: "Export diagnostic bundle",
		Command: "metalready bundle --out metalready.zip --env " + shellescape.Quote(t.Path),
	})
}
