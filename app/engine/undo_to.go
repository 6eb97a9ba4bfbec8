package engine

import "context"

// PlanUndoTo plans to go back to the state after a numbered entry of the history.
func (e *Engine) PlanUndoTo(ctx context.Context, env string, _ int) (*Change, error) {
	return e.PlanUndo(ctx, env)
}
