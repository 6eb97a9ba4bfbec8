package logfacts

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"metalready/probes/base/lists"
	"metalready/probes/losses"
)

// What is wrong with a training's loss.
const (
	lossNotFinite = "not-finite"
	lossFlat      = "flat"
	lossRising    = "rising"
)

// firstStep shows that a log has the start of a training. A loss that has long converged is flat too.
var firstStep = pattern(`(?i)\b(?:epoch|step|iter|iteration)\W{1,3}0*[01]\b[^.]`)

// noteLoss says what is wrong with the losses that a log prints, if that is plain to see.
func noteLoss(facts Facts, text string) {
	var tracker losses.Tracker
	for line := range strings.Lines(text) {
		tracker.Read([]byte(strings.TrimSpace(line)), false)
	}
	curve := tracker.Training()
	if curve == nil {
		return
	}
	switch {
	case math.IsNaN(curve.Latest), math.IsInf(curve.Latest, 0) && tracker.Lines() > 1: // alone, inf is a starting value
		facts["loss"] = lossNotFinite
	case !curve.Part && firstStep().MatchString(text): // one network's loss, as in a GAN, need not fall
		facts.Set("loss", courseOf(lists.Map(curve.Points, func(p losses.Point) float64 { return p.Value })))
	}
	if facts["loss"] != "" {
		facts["latest-loss"] = strconv.FormatFloat(curve.Latest, 'g', 4, 64)
	}
}

// courseOf gives "" for a loss that falls, and for one too short or too noisy to judge.
func courseOf(values []float64) string {
	const (
		fewest    = 8
		leastLoss = 0.1   // below it, a model may have nothing left to learn
		widest    = 1.05  // of the highest reading to the lowest, in a flat loss
		leastFall = 0.001 // as a share of the loss
		leastRise = 2
	)
	if len(values) < fewest || slices.Min(values) < leastLoss {
		return ""
	}
	third := len(values) / 3
	early, late := values[:third], values[len(values)-third:]
	switch {
	case slices.Min(late) > leastRise*slices.Max(early):
		return lossRising
	case slices.Max(values) < widest*slices.Min(values) && mean(late) > (1-leastFall)*mean(early):
		return lossFlat
	}
	return ""
}

func mean(values []float64) (mean float64) {
	for _, value := range values {
		mean += value / float64(len(values))
	}
	return mean
}
