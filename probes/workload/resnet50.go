package workload

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"metalready/probes/report"
)

const (
	batchSize = 64
	// ChanceLoss is ln(100), the loss of guessing among 100 classes.
	ChanceLoss = 4.6
	// quickLoss is half of chance; a working setup ends far below it.
	quickLoss = 2.3
	// fullLoss allows for how little five epochs learn of the real CIFAR-100.
	fullLoss = 4.3
)

// Result is a check with the findings behind its status.
type Result struct {
	Check    report.Check
	Findings []report.Finding
	Imported bool // the framework could at least be imported
	// Output is what Python printed, if it broke down.
	Output string
}

func (r *Result) fail(finding report.Finding) {
	if r.Check.Status != report.Failed {
		r.Check.Status, r.Check.Detail = report.Failed, finding.Title
	}
	r.Findings = append(r.Findings, finding)
}

// begin starts a result from what every workload must show: that it finished.
func begin(id, title string, o *outcome) (result Result, finished bool) {
	result.Check = report.Check{ID: id, Title: title, Status: report.Passed, Device: o.device, Seconds: math.Round(o.seconds*10) / 10}
	result.Imported = o.imported
	if finding := o.breakdown(); finding != nil {
		result.fail(*finding)
		result.Output = o.output()
		return result, false
	}
	return result, true
}

func (r *Result) requireDevice(o *outcome, expected string) {
	switch o.device {
	case expected:
	case "":
		r.fail(report.Broken("device-unknown", "The check could not tell which device did the work", "", "Export a diagnostic bundle and report this."))
	default:
		r.fail(report.Broken("gpu-not-used", fmt.Sprintf("The work ran on the %s, not on the %s", o.device, expected),
			cmp.Or(o.deviceEvidence, "the framework chose the "+o.device),
			"If the environment is undamaged, this machine does not offer the framework its GPU: use the CPU stack."))
	}
}

// Import only imports the framework.
func (s Subject) Import(ctx context.Context) (Result, error) {
	o, err := s.run(ctx, job{workload: "import"})
	if err != nil {
		return Result{}, err
	}
	result, _ := begin("import", "Import "+s.Framework.Title, o)
	return result, nil
}

// ResNet50 trains a few steps or, given the CIFAR-100 archive, Apple's whole sample.
func (s Subject) ResNet50(ctx context.Context, archive string) (Result, error) {
	j, limit := job{workload: "resnet50"}, quickLoss
	if archive != "" {
		j.args, j.limit, limit = []string{"--data", archive}, 48*time.Hour, fullLoss
	}
	o, err := s.run(ctx, j)
	if err != nil {
		return Result{}, err
	}
	return judgeTraining(o, s.Device, limit), nil
}

func judgeTraining(o *outcome, device string, limit float64) Result {
	result, finished := begin("resnet50", "Train ResNet50", o)
	broken := slices.IndexFunc(o.losses, math.IsNaN)
	result.Check.Losses, result.Check.ImagesPerSecond = o.losses, math.Round(o.imagesPerSecond()*10)/10
	if broken >= 0 {
		result.Check.Losses = o.losses[:broken]
	}
	if !finished {
		return result
	}
	result.requireDevice(o, device)
	const cpu = "Do not train with this environment until a check passes."
	// The median of the last steps, since one step's loss can spike.
	final := median(last(o.losses, max(3, len(o.losses)/10)))
	switch {
	case len(o.losses) == 0 || len(o.losses) < o.steps:
		result.fail(report.Broken("training-incomplete", "Training ended before its last step", fmt.Sprintf("%d of %d steps ran", len(o.losses), o.steps), cpu))
	case broken >= 0:
		result.fail(report.Broken("loss-not-finite", "The loss stopped being a number", fmt.Sprintf("it was NaN or infinite at step %d", broken+1), cpu))
	case !o.weightsChanged:
		result.fail(report.Broken("weights-unchanged", "Training did not change the weights", "the first or last layer is as it began, or is not finite", cpu))
	case final >= limit:
		result.fail(report.Broken("silent-loss-diverges", "The model did not learn",
			fmt.Sprintf("the loss ended at %.2f; guessing gives %.1f and a pass needs less than %.1f", final, ChanceLoss, limit), cpu))
	}
	if !result.Check.Failed() {
		result.Check.Detail = fmt.Sprintf("The loss fell from %.2f to %.2f in %d steps, at %.0f images a second",
			o.losses[0], final, len(o.losses), result.Check.ImagesPerSecond)
	}
	return result
}
