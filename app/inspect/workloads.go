package inspect

import (
	"context"
	"slices"
	"strings"

	"metalready/probes/base/progress"
	"metalready/probes/model/report"
	"metalready/probes/openmp"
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

// runParallel adds to a report whether the packages that use OpenMP work in one process, if there are several.
func (c checker) runParallel(ctx context.Context, trials []*trial, env *pyenv.Env, result *report.Report) error {
	packages := slices.DeleteFunc(slices.Clone(openmp.Packages), func(name string) bool {
		// conda's faiss-cpu only asks for its faiss, which holds the module.
		return env.Version(name) == "" && env.Find(pyenv.Conda, name) == nil
	})
	if len(packages) < 2 || slices.ContainsFunc(trials, (*trial).failed) {
		return nil
	}
	c.Sink(progress.Stage{ID: progress.StageCheck, Title: "Run " + strings.Join(packages, ", ") + " in one process"})
	parallel, err := trials[0].Parallel(ctx, packages)
	if err != nil {
		return err
	}
	c.logResults(parallel)
	result.Checks, result.Findings = append(result.Checks, parallel.Check), append(result.Findings, parallel.Findings...)
	if parallel.Check.Status == report.Warned {
		result.Summary += " But " + parallel.Findings[0].Title + "."
	}
	return nil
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
