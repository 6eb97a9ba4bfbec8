package state_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"metalready/app/state"
	"metalready/installer/txn"
	"metalready/probes/base/stored"
	"metalready/probes/model/manifest"
	"metalready/probes/model/report"
)

const (
	format1, format2 = "83862ff", "155cf12"

	thesis = "miniforge3/envs/thesis"
	site   = thesis + "/lib/python3.12/site-packages"

	// The one field that is read into another.
	indexThen = `"indexes":["http://index.test/simple"]`
	indexNow  = `"sources":[{"address":"http://index.test/simple","pooled":true}]`
)

func inEachRelease(t *testing.T, moment string, test func(h home)) {
	for _, commit := range []string{format1, format2} {
		t.Run(commit+" "+moment, func(t *testing.T) { test(thaw(t, commit, moment)) })
	}
}

func skipUnlessTheirPlatform(t *testing.T) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("the frozen environments are for Linux x86-64")
	}
}

func (h home) origins() map[string]report.Origin {
	origins := map[string]report.Origin{}
	for _, pkg := range h.run(0, "packages").Packages {
		origins[pkg.Name] = pkg.Origin
	}
	return origins
}

func (h home) requireHealthy() {
	h.Helper()
	if findings := h.run(0, "doctor", "--deep").Findings; len(findings) > 0 {
		h.Errorf("the doctor found %+v", findings)
	}
}

func (h home) requireNoFieldIsLost(pattern string, empty func() stored.Value) {
	paths, _ := filepath.Glob(h.join(pattern))
	if len(paths) == 0 {
		h.Errorf("there is no %s", pattern)
	}
	for _, path := range paths {
		value := empty()
		original, readErr := os.ReadFile(path)
		original = bytes.Replace(original, []byte(indexThen), []byte(indexNow), 1)
		must(h.T, readErr, stored.Read(path, value))
		written, err := stored.Encode(value)
		var want, got any
		must(h.T, err, json.Unmarshal(original, &want), json.Unmarshal(written, &got))
		if diff := cmp.Diff(want, got); diff != "" {
			h.Errorf("%s: %s", path, diff)
		}
	}
}

func TestEveryFieldThatAReleaseStoredIsRead(t *testing.T) {
	inEachRelease(t, "add-committed", func(h home) {
		h.requireNoFieldIsLost(".metalready/envs/*.json", func() stored.Value { return &state.Record{} })
		h.requireNoFieldIsLost(".metalready/manifests/*.json", func() stored.Value { return &manifest.Manifest{} })
		h.requireNoFieldIsLost(".metalready/bases.json", func() stored.Value { return &state.Bases{} })
		h.requireNoFieldIsLost(".metalready/journal.json", func() stored.Value { return &txn.Txn{} })
	})
}

func TestAReleasesEnvironmentIsListedAndExamined(t *testing.T) {
	skipUnlessTheirPlatform(t)
	inEachRelease(t, "settled", func(h home) {
		env := h.run(0, "envs").Envs[0]
		if env.Name != "thesis" || !env.Managed || env.LastCheck == nil || env.LastCheck.Verdict != report.Pass {
			h.Errorf("got %+v", env)
		}
		var kinds []string
		for _, event := range h.run(0, "history").History {
			kinds = append(kinds, event.Kind)
		}
		if !slices.Equal(kinds, []string{"setup", "repair", "addition"}) {
			h.Errorf("its history is %q", kinds)
		}
		if origins := h.origins(); origins["iniconfig"] != report.Asked || origins["pure-eval"] != report.Needed {
			h.Errorf("got %v", origins)
		}
		h.requireHealthy()
		if yours := h.run(0, "remove", "--all", "--dry-run").Plan.Deletes; !strings.Contains(fmt.Sprint(yours), "notes.txt") {
			h.Errorf("the user's file is not named in %+v", yours)
		}
	})
}

func TestARepairAndAnUndoArePlannedOnAReleasesEnvironment(t *testing.T) {
	skipUnlessTheirPlatform(t)
	inEachRelease(t, "settled", func(h home) {
		if plan := h.run(0, "repair", "--dry-run").Plan; plan != nil {
			h.Errorf("a healthy environment would get %q", plan.Steps)
		}
		undo := h.run(0, "undo", "--dry-run").Plan
		if len(undo.Moves) != 1 || undo.Moves[0].Name != "iniconfig" || undo.Moves[0].To != "" {
			h.Errorf("Undo would move %+v", undo.Moves)
		}
		must(h.T, os.Remove(h.join(site+"/iniconfig/__init__.py")))
		repair := h.run(0, "repair", "--dry-run").Plan
		if len(repair.Moves) != 1 || repair.Moves[0].Name != "iniconfig" || repair.Moves[0].To != "2.1.0" {
			h.Errorf("Repair would move %+v", repair.Moves)
		}
	})
}

func TestAReleasesKeptStatesAreRestoredAndFreed(t *testing.T) {
	skipUnlessTheirPlatform(t)
	inEachRelease(t, "settled", func(h home) {
		for _, added := range []bool{false, true} { // the second takes the first back
			h.run(0, "undo", "--yes")
			if h.has(site+"/iniconfig/__init__.py") != added || !h.has(thesis+"/notes.txt") {
				h.Fatalf("iniconfig should be there (%v), and the user's file too", added)
			}
			h.requireHealthy()
		}
		h.run(0, "clean", "--states", "--yes")
		if h.has("miniforge3/envs/.metalready-kept") {
			h.Error("its kept states were not freed")
		}
	})
}

// requireRecovery demands what the next launch says, and the state that it leaves.
func (h home) requireRecovery(says string, added bool) {
	if notes := h.run(0, "detect").Notes; len(notes) != 1 || !strings.HasSuffix(notes[0], says) {
		h.Errorf("its journal gave %q", notes)
	}
	envs, _ := filepath.Glob(h.join("miniforge3/envs/*"))
	scratch, _ := filepath.Glob(h.join("miniforge3/envs/.metalready-kept/*work-*"))
	if len(envs) != 2 || scratch != nil || h.has(".metalready/journal.json") {
		h.Errorf("it left %q and %q", envs, scratch)
	}
	if h.has(site+"/inflection") != added || string(h.read(thesis+"/notes.txt")) != "mine\n" {
		h.Errorf("inflection should be there (%v), and the user's file too", added)
	}
	if asked := h.origins()["inflection"] == report.Asked; asked != added {
		h.Errorf("the record has inflection: %v", asked)
	}
	skipUnlessTheirPlatform(h.T)
	h.requireHealthy()
	h.run(0, "undo", "--dry-run")
}

func TestAReleasesHalfDoneJournalIsRecovered(t *testing.T) {
	const takenBack = "Everything is back as it was before it."
	inEachRelease(t, "setup-killed", func(h home) { h.requireRecovery(takenBack, false) })
	inEachRelease(t, "add-killed", func(h home) { h.requireRecovery(takenBack, false) })
	inEachRelease(t, "add-committed", func(h home) { h.requireRecovery("has now been completed.", true) })
	t.Run("remove-killed", func(t *testing.T) { thaw(t, format2, "remove-killed").requireRecovery(takenBack, true) })
}

// requireTheExportIsPlanned demands a plan with the very packages of the home's export, and those added since.
func (h home) requireTheExportIsPlanned(flag, file string, since ...string) *report.Plan {
	var export struct {
		Conda, Wheels []struct{ Name, Version string }
	}
	must(h.T, json.Unmarshal(h.read("exported/metalready.lock.json"), &export))
	plan := h.run(0, "setup", flag, file, "--name", "copy", "--dry-run").Plan
	want, got := since, []string(nil)
	for _, pkg := range slices.Concat(export.Conda, export.Wheels) {
		want = append(want, pkg.Name+" "+pkg.Version)
	}
	for _, pkg := range plan.Packages {
		got = append(got, pkg.Name+" "+pkg.Version)
	}
	slices.Sort(want)
	slices.Sort(got)
	if diff := cmp.Diff(want, got); diff != "" || !slices.Contains(got, "iniconfig 2.1.0") {
		h.Errorf("the plan has %q\n%s", got, diff)
	}
	return plan
}

func TestAReleasesExportIsPlanned(t *testing.T) {
	skipUnlessTheirPlatform(t)
	inEachRelease(t, "settled", func(h home) { h.requireTheExportIsPlanned("--lock", "exported/metalready.lock.json") })
}

func TestAReleasesProjectKeepsItsIndexAndItsAddress(t *testing.T) {
	skipUnlessTheirPlatform(t)
	h := thaw(t, format2, "settled")
	env := h.run(0, "doctor").Env
	if env.Project == nil || env.Project.Folder != h.join("thesis") || env.Project.Changed || len(env.Runs) != 1 {
		t.Errorf("got %+v, with %+v", env, env.Project)
	}
	h.run(0, "export", "--out", "again")
	for _, lock := range []string{"exported/metalready.lock.json", "again/metalready.lock.json"} {
		plan := h.requireTheExportIsPlanned("--lock", lock)
		said := fmt.Sprint(plan.Steps, plan.Warnings)
		if !strings.Contains(said, "index.test") || !strings.Contains(said, "http://files.test/metalready_sample_tool") {
			t.Errorf("%s: the plan says only %s", lock, said)
		}
	}
}

func TestAReleasesPackIsPlanned(t *testing.T) {
	skipUnlessTheirPlatform(t)
	h := thaw(t, format2, "settled")
	if plan := h.requireTheExportIsPlanned("--pack", h.pack(), "inflection 0.6.1"); plan.DownloadBytes != 0 {
		t.Errorf("it would download %d bytes", plan.DownloadBytes)
	}
}
