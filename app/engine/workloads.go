package engine

import (
	"context"

	"metalready/probes/progress"
	"metalready/probes/pyenv"
	"metalready/probes/report"
	"metalready/probes/workload"
)

// task is one workload of a check.
type task struct {
	id, title string
	run       func(context.Context) (workload.Result, error)
}

func tasksOf(t target, subject workload.Subject, env *pyenv.Env, archive string, all bool) []task {
	advice := adviceForWrongNumbers(t, subject.Framework, subject.Device)
	tasks := []task{
		{"resnet50", "Train ResNet50", func(ctx context.Context) (workload.Result, error) { return subject.ResNet50(ctx, archive) }},
		{"numerics", "Compare the numbers with a reference", func(ctx context.Context) (workload.Result, error) { return subject.Numerics(ctx, advice) }},
	}
	if !all {
		return tasks
	}
	if guardIsOn(t.record) {
		tasks = append(tasks, task{"numerics-unguarded", "Compare the numbers without the guard", subject.Unguarded})
	}
	for _, row := range subject.Framework.Capabilities {
		tasks = append(tasks, task{row.ID, row.Title, func(ctx context.Context) (workload.Result, error) { return subject.Capability(ctx, row, env) }})
	}
	return append(tasks, task{"speed", "Time the GPU against the CPU", subject.Speed})
}

// runTasks runs every task, whatever became of the others, unless the framework cannot
// even be imported.
func (j *job) runTasks(ctx context.Context, tasks []task) ([]workload.Result, error) {
	var results []workload.Result
	for _, task := range tasks {
		if len(results) > 0 && !results[0].Imported {
			skipped := report.Check{ID: task.id, Title: task.title, Status: report.Skipped, Detail: "The framework cannot be imported"}
			results = append(results, workload.Result{Check: skipped})
			continue
		}
		j.sink(progress.Stage{ID: progress.StageCheck, Title: task.title})
		result, err := task.run(ctx)
		if err != nil {
			return nil, err
		}
		j.sink.Logf("%s: %s. %s", result.Check.Heading(), result.Check.Status, result.Check.Detail)
		results = append(results, result)
	}
	return results, nil
}
