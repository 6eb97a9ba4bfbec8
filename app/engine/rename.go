package engine

import (
	"context"
	"errors"
)

// PlanRename plans to give an environment another name.
func (e *Engine) PlanRename(context.Context, string, string) (*Change, error) {
	return nil, errors.ErrUnsupported
}
