package gui

import (
	"context"
	"reflect"
	"slices"
	"time"

	"metalready/probes/model/report"
)

// watchRuns keeps the list of runs fresh. They are other processes, which a terminal can start too.
func (u *ui) watchRuns() {
	ctx := u.lasting
	u.running.Go(func() {
		for ctx.Err() == nil {
			u.readRuns(ctx)
			select {
			case <-time.After(time.Second):
			case <-ctx.Done():
			}
		}
	})
}

func (u *ui) readRuns(ctx context.Context) {
	runs, err := u.engine.Runs.List()
	if err != nil && len(runs) == 0 { // the next reading may do better
		return
	}
	lastLines := map[string]string{}
	for _, run := range runs {
		if run.State == report.Running {
			lastLines[run.ID] = u.engine.Runs.Live(run.ID).LastLine
		}
	}
	onUIThread(ctx, u, func() {
		u.sidebar.activity.lastLines = lastLines
		u.setRuns(runs)
		u.sidebar.activity.refresh()
	})
}

func (u *ui) setRuns(runs []report.KeptRun) {
	if reflect.DeepEqual(runs, u.runs) {
		return
	}
	wereRunning := u.runsIn("")
	u.runs = runs
	for _, was := range wereRunning {
		goesOn := slices.ContainsFunc(u.runsIn(""), func(run report.KeptRun) bool { return run.ID == was.ID })
		if !goesOn && u.page.run != was.ID {
			u.unseen = append(u.unseen, was.ID)
		}
	}
	u.tasksChanged()
	if u.page.onRuns != nil {
		u.page.onRuns()
	}
}

// runsIn gives the runs that go on in an environment, or with "" in any.
func (u *ui) runsIn(env string) []report.KeptRun {
	return slices.DeleteFunc(slices.Clone(u.runs), func(run report.KeptRun) bool {
		return run.State != report.Running || env != "" && run.Env != env
	})
}
