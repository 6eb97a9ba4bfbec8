package engine

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"metalready/app/state"
	"metalready/probes/model/report"
)

// PlanUndoTo plans to go back to the state after a numbered entry of the history.
func (e *Engine) PlanUndoTo(ctx context.Context, env string, entry int) (*Change, error) {
	record, err := e.FindOurs(env)
	if err != nil {
		return nil, err
	}
	if entry < 1 || entry > len(record.History) {
		return nil, report.BadRequest(fmt.Sprintf("The history of %s has no entry %d", record.Name, entry),
			fmt.Sprintf("Its last is number %d. `metalready history` lists them.", len(record.History)))
	}
	event := record.History[entry-1]
	if event.State == record.State.ID {
		return e.answer(record, report.Pass, fmt.Sprintf("%s is already as it was after entry %d.", record.Name, entry)), nil
	}
	u := &undoing{route: record.Route(event.State)}
	if u.route == nil {
		return nil, stateIsGone(record, entry)
	}
	u.plan = &report.Plan{
		Title: fmt.Sprintf("Take %s back to entry %d of its history", record.Name, entry),
		Why:   fmt.Sprintf("It will be as it was after the change of %s: %s.", event.Time.Local().Format(time.DateTime), event.Summary),
	}
	u.history, u.done = fmt.Sprintf("Went back to entry %d", entry), fmt.Sprintf("%s is as it was after entry %d.", record.Name, entry)
	u.again = fmt.Sprintf("`metalready undo --to %d`", entry)
	return e.proposeUndo(ctx, record, u)
}

func stateIsGone(record *state.Record, entry int) error {
	var possible []string
	for _, event := range record.Events() {
		if event.CanReturn {
			possible = append(possible, strconv.Itoa(event.Number))
		}
	}
	fix := "No earlier copy is kept. To get those versions again, add them by name."
	if possible != nil {
		fix = "These entries can still be gone back to: " + report.Few(possible) + "."
	}
	return report.NewProblem(report.NothingToUndo, fmt.Sprintf("%s as it was after entry %d is no longer kept", record.Name, entry),
		"cleaning up and renaming free the copies kept for Undo, and a folder that was lost takes the earlier ones with it", fix)
}
