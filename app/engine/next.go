package engine

import (
	"al.essio.dev/pkg/shellescape"

	"metalready/probes/model/report"
)

func repairAction(env string) report.Action {
	return report.Action{ID: report.ActionRepair, Label: "Repair environment", Command: "metalready repair --env " + shellescape.Quote(env)}
}

func checkOnCPUAction(env string) report.Action {
	return report.Action{ID: report.ActionCheckCPU, Label: "Check on the CPU", Command: "metalready check --device cpu --env " + shellescape.Quote(env)}
}

// waysOut lists what is left when a repair cannot help: other stacks, then the bundle.
func (e *Engine) waysOut(t target) []report.Action {
	var actions []report.Action
	if t.record != nil && e.Stacks.Get(t.record.Stack) != nil {
		for _, id := range e.Stacks.Get(t.record.Stack).Fallbacks {
			if choice, err := e.Stacks.Choose(id, e.Machine()); err == nil {
				actions = append(actions, report.Action{ID: report.ActionSetup, Label: "Set up " + choice.Title, Stack: id, Command: "metalready setup --stack " + id})
			}
		}
	}
	return append(actions, report.Action{
		ID: report.ActionBundle, Label: "Export diagnostic bundle",
		Command: "metalready bundle --out metalready.zip --env " + shellescape.Quote(t.path),
	})
}
