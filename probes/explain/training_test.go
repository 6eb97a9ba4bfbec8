package explain

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"metalready/probes/model/report"
)

func TestOnlyALossThatIsPlainlyWrongLeadsToARun(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	noise := func(size float64) float64 { return size * (2*random.Float64() - 1) }
	nanAt := func(isNaN func(step float64) bool) func(float64) float64 {
		return func(step float64) float64 {
			if isNaN(step) {
				return math.NaN()
			}
			return 3 / math.Sqrt(step)
		}
	}
	for _, c := range []struct {
		name, format string
		from, steps  int
		loss         func(step float64) float64
		want         string
	}{
		{"turns NaN", "step %d loss %.4f", 1, 50, nanAt(func(step float64) bool { return step > 30 }), "loss-not-finite"},
		{"turns NaN in a long log", "step %d loss %.4f", 1, 20000, nanAt(func(step float64) bool { return step > 9000 }), "loss-not-finite"},
		{"stays at chance", "Epoch %d - loss: %.4f", 1, 20, func(float64) float64 { return 2.3026 + noise(0.001) }, "loss-not-falling"},
		{"runs away", "step %d loss %.4f", 1, 30, func(step float64) float64 { return math.Pow(1.2, step) }, "loss-not-falling"},
		{"falls", "step %d loss %.4f", 1, 200, func(step float64) float64 { return 3/math.Sqrt(step) + noise(0.1) }, ""},
		{"falls in a long log", "step %d loss %.4f", 1, 20000, func(step float64) float64 { return 1 + 3/math.Sqrt(step) }, ""},
		{"falls slowly", "step %d loss %.4f", 1, 40, func(step float64) float64 { return 2.1 - step/2000 }, ""},
		{"skips one step", "step %d loss %.4f", 1, 50, nanAt(func(step float64) bool { return step == 4 }), ""},
		{"is noisy", "step %d loss %.4f", 1, 200, func(float64) float64 { return 0.5 + noise(0.3) }, ""},
		{"is noisy for long", "step %d loss %.4f", 1, 20000, func(float64) float64 { return 0.5 + noise(0.3) }, ""},
		{"has converged", "Epoch %d - loss: %.4f", 90, 20, func(float64) float64 { return 0.41 + noise(0.001) }, ""},
		{"is a GAN's", "step %d d_loss %.4f", 1, 50, func(float64) float64 { return 0.693 + noise(0.003) }, ""},
		{"has hardly begun", "step %d loss %.4f", 1, 4, func(float64) float64 { return 2.3 }, ""},
	} {
		var log strings.Builder
		for step := c.from; step < c.from+c.steps; step++ {
			fmt.Fprintf(&log, c.format+"\n", step, c.loss(float64(step)))
		}
		got := explained(t, log.String(), Context{})
		if ids(got) != c.want || c.want != "" && got[0].Cures[0].ID != report.ActionRun {
			t.Errorf("a loss that %s: got %+v", c.name, got)
		}
		if got := ids(explained(t, log.String()+"KeyError: 'label'", Context{})); got != "" {
			t.Errorf("a loss that %s, before an error: got %q", c.name, got)
		}
	}
}
