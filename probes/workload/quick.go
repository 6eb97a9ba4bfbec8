package workload

import (
	"context"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"metalready/probes/base/progress"
	"metalready/probes/model/report"
)

// Quick trains ResNet50 and compares the numbers, in two Pythons at once. The comparison
// uses the time in which ResNet50 is built and traced, which occupies only one core.
func (s Subject) Quick(ctx context.Context, archive string) (training, numerics Result, err error) {
	both := &activities{sink: s.Sink}
	trainer, comparer := s, s
	trainer.Sink, comparer.Sink = both.of(0), both.of(1)
	compared := make(chan struct{})
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		training, err = trainer.resNet50(ctx, archive, compared)
		return err
	})
	group.Go(func() (err error) {
		defer close(compared)
		numerics, err = comparer.Numerics(ctx)
		return err
	})
	err = group.Wait()
	if !training.Imported && !numerics.Imported { // one fault, said once
		numerics = Skipped(numerics.Check.ID, numerics.Check.Title)
	}
	return training, numerics, err
}

// Skipped is the result of a workload whose framework cannot be imported.
func Skipped(id, title string) Result {
	return Result{Check: report.Check{ID: id, Title: title, Status: report.Skipped, Detail: "The framework cannot be imported"}}
}

// activities words what two workloads are doing as one activity.
type activities struct {
	sink progress.Sink

	mu    sync.Mutex
	doing [2]string
}

func (a *activities) of(workload int) progress.Sink {
	return func(event progress.Event) {
		activity, ok := event.(progress.Activity)
		if !ok {
			a.sink(event)
			return
		}
		a.mu.Lock()
		defer a.mu.Unlock()
		a.doing[workload] = string(activity)
		busy := slices.DeleteFunc(slices.Clone(a.doing[:]), func(text string) bool { return text == "" })
		a.sink(progress.Activity(strings.Join(slices.Compact(busy), ", and ")))
	}
}
