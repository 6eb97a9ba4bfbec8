package inspect

import (
	"context"

	"metalready/probes/base/progress"
	"metalready/probes/pyenv"
	"metalready/probes/workload"
)

// task is one workload of the capability matrix.
type task struct {
	id, title string
	run       func(context.Context) (workload.Result, error)
}

// quick is the two results of the quick check.
type quick struct{ training, numerics workload.Result }

func (c checker) runQuick(ctx context.Context, subject workload.Subject, archive string) (q quick, err error) {
	c.Sink(progress.Stage{ID: progress.StageCheck, Title: "Train ResNet50, and compare the numbers with a reference"})
	if q.training, q.numerics, err = subject.Quick(ctx, archive); err == nil {
		c.logResults(q.training, q.numerics)
	}
	return q, err
}

func (c checker) logResults(results ...workload.Result) {
	for _, result := range results {
		c.Sink.Logf("%s: %s. %s", result.Check.Heading(), result.Check.Status, result.Check.Detail)
	}
}

func matrixOf(subject workload.Subject, env *pyenv.Env, guarded bool, numerics workload.Result) (tasks []task) {
	if guarded {
		unguarded := func(ctx context.Context) (workload.Result, error) { return subject.Unguarded(ctx, numerics) }
		tasks = append(tasks, task{"numerics-unguarded", "Compare the numbers without the guard", unguarded})
	}
	for _, row := range subject.Framework.Capabilities {
		tasks = append(tasks, task{row.ID, row.Title, func(ctx context.Context) (workload.Result, error) { return subject.Capability(ctx, row, env) }})
	}
	return append(tasks, task{"speed", "Time the GPU against the CPU", subject.Speed})
}

// runTasks runs every task, whatever became of the others, if the framework can be imported.
func (c checker) runTasks(ctx context.Context, tasks []task, imports bool) ([]workload.Result, error) {
	var results []workload.Result
	for _, task := range tasks {
		if !imports {
			results = append(results, workload.Skipped(task.id, task.title))
			continue
		}
		c.Sink(progress.Stage{ID: progress.StageCheck, Title: task.title})
		result, err := task.run(ctx)
		if err != nil {
			return nil, err
		}
		c.logResults(result)
		results = append(results, result)
	}
	return results, nil
}
