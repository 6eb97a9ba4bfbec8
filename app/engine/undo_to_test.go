package engine

import (
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"metalready/probes/model/report"

	gocmp "github.com/google/go-cmp/cmp"
)

func (w *world) undoTo(entry int) (*Change, error) { return w.PlanUndoTo(w.t.Context(), "", entry) }

func (w *world) returnable() (numbers []int) {
	w.t.Helper()
	listing, err := w.Inspect.History("")
	w.must(err)
	for _, event := range listing.History {
		if event.CanReturn {
			numbers = append(numbers, event.Number)
		}
	}
	return numbers
}

func TestEveryEntryCanBeReturnedToWhateverCameBetween(t *testing.T) {
	for seed := range uint64(4) {
		w, random := newWork(t), rand.New(rand.NewPCG(seed, 1))
		after := []map[string]string{w.snapshot()} // by entry
		for range 14 {
			entry := 1 + random.IntN(len(after))
			switch kind := random.IntN(4); {
			case kind == 0 && len(after) > 1:
				w.pass(w.undoLast())
				w.isAs(after[len(after)-2])
			case kind == 1:
				w.pass(w.undoTo(entry))
				w.isAs(after[entry-1])
			default:
				w.pass(w.add([]string{"pandas<3", "pandas>=3", "humanize", "ffmpeg", "keras", "certifi<2", "certifi>=2"}[random.IntN(7)]))
			}
			if !maps.Equal(after[len(after)-1], w.snapshot()) {
				after = append(after, w.snapshot())
			}
		}
	}
}

func TestAKilledWayBackLeavesAWholeStateAndCanBeGoneOn(t *testing.T) {
	w := newWork(t)
	states := []map[string]string{w.snapshot()}
	for _, name := range []string{"pandas", "humanize", "keras"} {
		w.pass(w.add(name))
		states = append(states, w.snapshot())
	}
	reached := map[int]bool{}
	for step := 1; w.killedAt(after(step), func() { w.pass(w.undoTo(1)) }); step += 5 {
		w.recover()
		at := slices.IndexFunc(states, func(state map[string]string) bool { return maps.Equal(state, w.snapshot()) })
		if at < 0 {
			t.Fatalf("a kill after step %d left no state that there ever was", step)
		}
		reached[at] = true
		w.pass(w.undoTo(1))
		w.isAs(states[0])
		w.pass(w.undoTo(4))
		w.isAs(states[3])
	}
	if len(reached) != len(states) {
		t.Errorf("the kills left only the states %v", reached)
	}
}

func TestGoingBackNamesWhatWasInstalledByHandOnTheWay(t *testing.T) {
	w := newWork(t)
	w.pass(w.add("certifi"))
	w.pass(w.add("humanize"))
	w.pip("certifi", "1.0")
	w.write("notes.txt", "mine")
	before := w.snapshot()
	w.says(w.pass(w.undoTo(1)).Plan.Warnings, "certifi 1.0")
	w.has()
	w.holds(map[string]string{"miniforge3/envs/work/notes.txt": "mine"})
	w.pass(w.undoLast())
	w.isAs(before)
}

func TestAStateThatIsGoneIsSaidToBe(t *testing.T) {
	w := newWork(t)
	w.pass(w.add("pandas"))
	w.pass(w.clean())
	w.pass(w.add("humanize"))
	if got := w.returnable(); !slices.Equal(got, []int{2}) {
		t.Errorf("it can return to %v", got)
	}
	finding := w.fails(report.NothingToUndo)(w.undoTo(1))
	w.says([]string{finding.Title + finding.Fix}, "entry 1 is no longer keptThese entries can still be gone back to: 2.")
	w.fails(report.WrongUsage)(w.undoTo(4))
	w.fails(report.WrongUsage)(w.undoTo(0))

	w.must(os.RemoveAll(w.prefix))
	w.pass(w.repair())
	w.fails(report.NothingToUndo)(w.undoTo(2))
}

func TestARecordThatNamesNoStatesIsTraced(t *testing.T) {
	w := newWork(t)
	w.pass(w.add("pandas"))
	w.pass(w.add("humanize"))
	w.pass(w.undoLast())
	w.pass(w.add("keras"))
	w.pass(w.undoLast())
	w.pass(w.undoLast())
	want, err := w.State.Record("work")
	earlier, _ := w.State.Record("work")
	for i := range earlier.History {
		earlier.History[i].State = ""
	}
	for i := range earlier.Kept {
		earlier.Kept[i].From = ""
	}
	data, encodeErr := earlier.Encode()
	w.must(err, encodeErr, os.WriteFile(w.State.RecordPath("work"), data, 0o600))
	got, err := w.State.Record("work")
	if diff := gocmp.Diff(want, got); diff != "" || err != nil {
		t.Error(err, diff)
	}
}
