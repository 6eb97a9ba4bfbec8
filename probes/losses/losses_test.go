package losses

import (
	"fmt"
	"math"
	"slices"
	"testing"
)

func tracking(lines ...string) *Tracker {
	t := &Tracker{}
	for _, line := range lines {
		t.Read([]byte(line), false)
	}
	return t
}

func TestTrainingAndHeldOutShareOneAxis(t *testing.T) {
	tracker := tracking("loss 3.0", "other", "loss 2.0, val loss 2.5", "loss 1.0")
	training, heldOut := tracker.Training().Points, tracker.HeldOut().Points
	if !slices.Equal(training, []Point{{1, 3}, {2, 2}, {3, 1}}) || !slices.Equal(heldOut, []Point{{2, 2.5}}) || tracker.Lines() != 3 {
		t.Errorf("got %v and %v, of %d lines", training, heldOut, tracker.Lines())
	}
}

func TestTheCurveIsOfTheLossThatMatters(t *testing.T) {
	for _, c := range []struct {
		lines []string
		want  string
	}{
		{[]string{"aux_loss=0.4", "aux_loss=0.4"}, ""},
		{[]string{"kl_loss=3.0", "kl_loss=2.0 loss=5.0", "kl_loss=1.0 loss=4.0"}, "loss"},
		{[]string{"loss_g=3.0", "loss_g=2.0", "total loss: 5.0"}, "loss_g"},
		{[]string{"train loss 4.0", "loss 3.0", "loss 2.0"}, "loss"},
	} {
		got, curve := "", tracking(c.lines...).Training()
		if curve != nil {
			got = curve.Name
		}
		if got != c.want {
			t.Errorf("%q: got %q, want %q", c.lines, got, c.want)
		}
	}
}

func TestOnlyABarsRepeatsAreDropped(t *testing.T) {
	tracker := tracking("loss=2.0", "loss=2.0")
	for _, drawn := range []string{"loss=2.0", "loss=nan", "loss=nan"} {
		tracker.Read([]byte(drawn), true)
	}
	curve := tracker.Training()
	if tracker.Lines() != 3 || len(curve.Points) != 2 || !math.IsNaN(curve.Latest) {
		t.Errorf("%d lines give %+v", tracker.Lines(), curve)
	}
}

func TestALongTrainingKeepsItsShapeInFewPoints(t *testing.T) {
	const steps = 10_001
	tracker := &Tracker{}
	for step := 1; step <= steps; step++ {
		tracker.Read(fmt.Appendf(nil, "loss: %d", steps-step), false)
	}
	points := tracker.Training().Points
	if len(points) > mostPoints || len(points) < mostPoints/2 || points[0].At > steps/100 || points[len(points)-1].At < steps*0.99 {
		t.Errorf("%d points, from %v to %v", len(points), points[0], points[len(points)-1])
	}
	for _, point := range points {
		if math.Abs(point.At+point.Value-steps) > 1e-6 {
			t.Fatalf("%v is off the line", point)
		}
	}
}

func TestManyNamesDoNotCrowdOutTheLoss(t *testing.T) {
	tracker := &Tracker{}
	for number := range 10 * mostKinds {
		tracker.Read(fmt.Appendf(nil, "layer%d_loss=0.5", number/2), false)
	}
	tracker.Read([]byte("loss=2.0"), false)
	tracker.Read([]byte("loss=1.0"), false)
	curve := tracker.Training()
	if len(tracker.series) > mostKinds || curve == nil || len(curve.Points) != 2 {
		t.Errorf("%d kinds give %+v", len(tracker.series), curve)
	}
}
