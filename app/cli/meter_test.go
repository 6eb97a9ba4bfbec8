package cli

import (
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"metalready/probes/base/progress"
)

func TestTheMeterShowsTheStepAndTheTimeGone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, terminal := range []bool{true, false} {
			var out strings.Builder
			m := newMeter(&out, terminal)
			m.show(progress.Stage{ID: progress.StageCheck, Title: "Train"})
			m.show(progress.Activity("building ResNet50" + strings.Repeat(" at length", 9)))
			time.Sleep(66 * time.Second)
			m.stop()
			if !strings.Contains(out.String(), "  1:05  building ResNet50") {
				t.Errorf("got %q", &out)
			}
			lines := strings.FieldsFunc(strings.ReplaceAll(out.String(), "\x1b[K", ""), func(r rune) bool { return r == '\r' || r == '\n' })
			if widest := slices.MaxFunc(lines, func(a, b string) int { return len(a) - len(b) }); terminal && len(widest) > 79 || !terminal && len(lines) > 14 {
				t.Errorf("%d lines, the widest %q", len(lines), widest)
			}
		}
	})
}
