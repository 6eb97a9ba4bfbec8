package workload

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"metalready/probes/model/report"
)

const (
	// ResNet50ID is the id of the training check.
	ResNet50ID = "resnet50"
	batchSize  = 64
	// ChanceLoss is ln(100), the loss of guessing among 100 classes.
	ChanceLoss = 4.6
	// quickLoss is half of chance; a working setup ends far below it.
	quickLoss = 2.3
	// fullLoss allows for how little five epochs learn of the real CIFAR-100.
	fullLoss = 4.3
)

// ResNet50 trains a few steps or, given the CIFAR-100 archive, Apple's whole sample.
func (s Subject) ResNet50(ctx context.Context, archive string) (Result, error) {
	return s.resNet50(ctx, archive, nil)
}

// resNet50 holds its timed steps back until alone is closed, if that is given.
func (s Subject) resNet50(ctx context.Context, archive string, alone <-chan struct{}) (Result, error) {
	j, limit := job{workload: "resnet50", alone: alone, args: []string{"--learned-below", fmt.Sprint(quickLoss)}}, quickLoss
	if archive != "" {
		j.args, j.limit, limit = []string{"--data", archive}, 48*time.Hour, fullLoss
	}
	o, err := s.run(ctx, j)
	if err != nil {
		return Result{}, err
	}
	return s.judgeTraining(o, limit), nil
}

func (s Subject) judgeTraining(o *outcome, limit float64) Result {
	result, finished := begin(ResNet50ID, "Train ResNet50", o)
	broken := slices.IndexFunc(o.losses, math.IsNaN)
	result.Check.Losses, result.Check.ImagesPerSecond = o.losses, math.Round(o.imagesPerSecond()*10)/10
	if broken >= 0 {
		result.Check.Losses = o.losses[:broken]
	}
	if !finished {
		return result
	}
	s.requireDevice(&result, o)
	fix := s.Framework.wayOut(s.Device)
	// The median of the last steps, since one step's loss can spike.
	final := median(last(o.losses, max(3, len(o.losses)/10)))
	switch {
	case len(o.losses) == 0 || len(o.losses) < o.steps:
		result.add(report.Broken(report.TrainingIncomplete, "Training ended before its last step", fmt.Sprintf("%d of %d steps ran", len(o.losses), o.steps), fix))
	case broken >= 0:
		result.add(report.Broken(report.LossNotFinite, "The loss stopped being a number", fmt.Sprintf("it was NaN or infinite at step %d", broken+1), fix))
	case !o.weightsChanged:
		result.add(report.Broken(report.WeightsUnchanged, "Training did not change the weights", "the first or last layer is as it began, or is not finite", fix))
	case final >= limit:
		result.add(report.Broken(report.SilentLossDiverges, "The model did not learn",
			fmt.Sprintf("the loss ended at %.2f; guessing gives %.1f and a pass needs less than %.1f", final, ChanceLoss, limit), fix))
	}
	if !result.Check.Failed() {
		result.Check.Detail = fmt.Sprintf("The loss fell from %.2f to %.2f in %d steps, at %.0f images a second",
			o.losses[0], final, len(o.losses), result.Check.ImagesPerSecond)
	}
	return result
}
