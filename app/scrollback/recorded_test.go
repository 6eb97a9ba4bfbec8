package scrollback

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"metalready/probes/losses"
)

// byChance matches what differs from one recording to the next: times, rates, and so a bar's length.
var byChance = regexp.MustCompile(`[█━]+| +\[[\d:]+<[\d:?]+, +[\d.?]+it/s| \d+s \d+[mu]?s/step`)

func values(curve *losses.Curve) []float64 {
	if curve == nil {
		return nil
	}
	var all []float64
	for _, point := range curve.Points {
		all = append(all, point.Value)
	}
	return slices.Compact(all) // a bar that a message pushes down gives its loss once more
}

// The files are from testdata/record.py, with tqdm 4.70, rich 15.0 and Keras 3.16.
func TestRecordedBarsGiveTheirScreenAndTheirLosses(t *testing.T) {
	training, heldOut := []float64{2.5, 1.5, 0.75, 0.25}, []float64{2.5, 1.25}
	for name, want := range map[string]struct {
		screen  []string
		heldOut []float64
	}{
		"plain":  {[]string{"训练: 100%|| 4/4, loss=0.25]", "done"}, nil},
		"nested": {[]string{"saved 2.5", "saved 1.5", "saved 0.75", "saved 0.25", "epochs: 100%|| 2/2]", "done"}, nil},
		"rich":   {[]string{"val_loss: 2.5", "val_loss: 1.25", "epochs     100% 0:00:00", "loss 0.25  100% 0:00:00", "done"}, heldOut},
		"keras": {[]string{
			"Epoch 1/2", "2/2  - accuracy: 0.5000 - loss: 1.5000 - val_loss: 2.5000 - val_mean_absolute_error: 0.5000",
			"Epoch 2/2", "2/2  - accuracy: 0.5000 - loss: 0.2500 - val_loss: 1.2500 - val_mean_absolute_error: 0.5000",
		}, heldOut},
		"lightning": {[]string{"Epoch 1: 100%|| 2/2, v_num=0, train_loss=0.25, val_loss=1.25]"}, heldOut},
		"trainer": {[]string{
			"{'loss': '2.5', 'learning_rate': '5e-05'}", "{'loss': '1.5', 'learning_rate': '5e-05'}", "{'eval_loss': '2.5', 'eval_runtime': '0.1'}",
			"{'loss': '0.75', 'learning_rate': '5e-05'}", "{'loss': '0.25', 'learning_rate': '5e-05'}", "{'eval_loss': '1.25', 'eval_runtime': '0.1'}",
			"{'train_runtime': '1.2', 'train_loss': '1.25'}", "100%|| 4/4]",
		}, heldOut},
	} {
		output, err := os.ReadFile(filepath.Join("testdata", name+".tty"))
		if err != nil {
			t.Fatal(err)
		}
		s, tracker := New(), &losses.Tracker{}
		s.OnLine = tracker.Read
		_, _ = s.Write(output)
		shown := byChance.ReplaceAllString(strings.TrimRight(s.Text(s.All()), "\n"), "")
		diff := cmp.Diff(want.screen, strings.Split(shown, "\n"))
		if diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
		if !slices.Equal(values(tracker.Training()), training) || !slices.Equal(values(tracker.HeldOut()), want.heldOut) {
			t.Errorf("%s: the losses are %v and %v", name, values(tracker.Training()), values(tracker.HeldOut()))
		}
	}
}
