package conda

import (
	"errors"
	"fmt"
	"os"
	"testing"

	"metalready/installer/memo"
	"metalready/installer/store"
	"metalready/probes/sharedtest/nettest"
)

func TestAnAnswerStandsWhileTheClientHasTheSameIndex(t *testing.T) {
	dir := t.TempDir()
	solver := Solver{Tool: dir + "/mamba", Platform: "osx-arm64", Channel: store.Location{URLs: []string{"file:///channel"}}, Cache: dir, Scratch: dir}
	script := "#!/bin/sh\nprintf . >> runs\necho '{\"actions\": {\"link\": [{\"name\": \"jq\", \"sha256\": \"00\"}]}}'\n"
	if err := os.WriteFile(solver.Tool, []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	for i, job := range []struct {
		edition, second string
		runs            int
	}{{"one", "jq=1", 2}, {"one", "jq=1", 1}, {"one", "jq=2", 2}, {"two", "jq=1", 2}} {
		for _, subdir := range []string{"noarch", solver.Platform} {
			state := fmt.Sprintf(`{"url": "%s/%s/repodata.json", "etag": %q}`, solver.standIn(), subdir, job.edition)
			nettest.WriteFiles(t, dir, map[string]string{"cache/" + subdir + ".state.json": state, "runs": ""})
		}
		solver.Memory = &Memory{Memo: memo.Folder(dir + "/memo")}
		_, firstErr := solver.Solve(t.Context(), Task{Specs: []string{"jq"}})
		records, err := solver.Solve(t.Context(), Task{Specs: []string{job.second}})
		runs, readErr := os.ReadFile(dir + "/runs")
		if err := errors.Join(firstErr, err, readErr); err != nil || len(runs) != job.runs || len(records) != 1 || records[0].Depends == nil {
			t.Errorf("job %d: got %+v, %v, after %d runs", i, records, err, len(runs))
		}
	}
}
