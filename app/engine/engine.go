// Package engine changes things. Each source of a change gives a Goal, one planner turns that
// into steps, and one driver takes those past the user and runs them, for the window and the terminal alike.
package engine

import (
	"errors"

	"metalready/app/home"
	"metalready/app/inspect"
	"metalready/app/job"
	"metalready/app/runs"
	"metalready/app/state"
	"metalready/installer/miniforge"
	"metalready/probes/model/report"
)

// Engine is safe for concurrent use; its jobs take turns.
type Engine struct {
	*home.Home
	Inspect *inspect.Inspector
	Runs    runs.Runner
	Release miniforge.Release
	Tools   Tools
}

// New makes the engine of the current user. It reads and writes nothing of theirs yet.
func New() (*Engine, error) {
	inspector, err := inspect.New()
	if err != nil {
		return nil, err
	}
	release, err := miniforge.LoadRelease()
	e := &Engine{Home: inspector.Home, Inspect: inspector, Runs: runs.Runner{Inspector: inspector}, Release: release}
	e.Tools = e.realTools()
	return e, err
}

// answer is a change with nothing to do.
func (e *Engine) answer(record *state.Record, verdict report.Verdict, summary string, findings ...report.Finding) *Change {
	result := report.New(verdict, summary)
	result.Env, result.Findings = e.Describe(record), findings
	return &Change{Report: result}
}

var errPlanStale = report.NewProblem(report.PlanOutOfDate, "Things changed after the plan was made", "", "Start again, to see a new plan.")

// current rereads a record with the turn, and refuses a plan that was made for another state.
func (e *Engine) current(_ *job.Job, planned *state.Record) (*state.Record, error) {
	record, err := e.OwnRecord(planned.Name)
	if record == nil && planned.Adopted && !isProblem(err, report.AppTooOld) && e.adoptable(planned.Path, planned.Base) != nil {
		return planned, nil
	}
	if err == nil && (record == nil || !record.SameAs(planned)) {
		err = errPlanStale
	}
	return record, err
}

func isProblem(err error, id string) bool {
	problem, known := errors.AsType[*report.Problem](err)
	return known && problem.ID == id
}
