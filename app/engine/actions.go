package engine

import (
	"context"
	"errors"
	"fmt"

	"metalready/probes/model/report"
)

// Choices is what the user can decide about a change while it is being planned.
type Choices struct {
	NoCheck bool
	Guesses []string // as in ProjectOptions
	IndexChoices
}

// ForPackages gives the choices as a change of an environment's packages takes them.
func (c Choices) ForPackages(env string) PackageOptions {
	return PackageOptions{Env: env, NoCheck: c.NoCheck, IndexChoices: c.IndexChoices}
}

// ErrNoSuchChange is the answer of PlanAction for any other action than it plans.
var ErrNoSuchChange = errors.New("no change goes by this action")

// PlanAction plans an action whose row in report.Actions has a verb.
func (e *Engine) PlanAction(ctx context.Context, action report.Action, env string, choices Choices) (*Change, error) {
	packages := choices.ForPackages(env)
	switch action.ID {
	case report.ActionRepair:
		return e.PlanRepair(ctx, RepairOptions{Env: env, NoCheck: choices.NoCheck})
	case report.ActionAdd:
		return e.PlanAdd(ctx, AddOptions{PackageOptions: packages, Requirements: action.Packages, Conda: action.Conda})
	case report.ActionUpgrade:
		return e.PlanUpgrade(ctx, UpgradeOptions{PackageOptions: packages, Names: action.Packages, Pins: len(action.Packages) == 0})
	case report.ActionSync:
		return e.PlanSync(ctx, SyncOptions{PackageOptions: packages, Guesses: choices.Guesses})
	case report.ActionGuardOn:
		return e.PlanGuard(env, true)
	case report.ActionUpdateGuard:
		return e.PlanGuardUpdate(ctx, env, choices.NoCheck)
	}
	return nil, fmt.Errorf("%w: %s", ErrNoSuchChange, action.ID)
}
