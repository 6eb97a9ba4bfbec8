package engine

import (
	"os"
	"testing"

	"metalready/probes/base/plainfile"
	"metalready/probes/base/stored"
)

func TestCleanTakesTheDraftsOfAKilledInstance(t *testing.T) {
	const name = "metalready-draft-pid999999999-7"
	w := newWork(t)
	ofPack, link := w.home+"/Desktop/."+name, w.Inspect.State.Register()+"/"+name
	ofUV := w.Inspect.State.Store() + "/." + fileOf("uv", "1").SHA256 + ".uv4711"
	for _, draft := range []string{ofPack, ofUV} {
		w.must(stored.WriteBytes(draft, []byte("half")))
	}
	w.must(os.Symlink(ofPack, link))
	change, err := w.PlanClean(t.Context(), CleanOptions{Downloads: true})
	w.must(err)
	_, err = w.Apply(t.Context(), change, nil)
	w.must(err)
	for _, path := range []string{ofPack, link, ofUV} {
		if plainfile.Present(path) {
			t.Errorf("%s is left", path)
		}
	}
}

func TestCleanTellsApartTheCopiesThatOneUndoKept(t *testing.T) {
	w := newWork(t)
	w.pass(w.add("pandas"))
	w.pass(w.add("humanize"))
	w.pass(w.undoTo(1))
	change, err := w.clean()
	w.must(err)
	w.says(change.Report.Plan.Steps, "after entry 2 of its history, “Added pandas”")
	w.says(change.Report.Plan.Steps, "after entry 3 of its history, “Added humanize”")
}
