package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"metalready/probes/model/report"
)

func TestSetupEndsWithTheVerdictAndOneNextStep(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "my course")
	if err := os.Mkdir(folder, 0o755); err != nil {
		t.Fatal(err)
	}
	for name, code := range map[string]string{"train.py": "import torch\nprint(torch.ones(1).cuda())\n", "plot.py": "import torch\nprint(1)\n"} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(code), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	bare, ofProject := &report.Env{Name: "work"}, &report.Env{Name: "work", Project: &report.Project{Folder: folder}}
	checked := []report.Check{{Status: report.Passed}}
	cures := []report.Action{report.Offer(report.ActionRepair, "work"), report.Offer(report.ActionBundle, "work")}
	there := "cd '" + folder + "' && metalready run --env work "
	for name, c := range map[string]struct {
		result     report.Report
		given      []string
		word, next string
	}{
		"unchecked":      {report.Report{Verdict: report.Pass, Env: bare}, nil, "DONE", "metalready check --env work"},
		"checked":        {report.Report{Verdict: report.Pass, Env: bare, Checks: checked}, nil, "PASS", "metalready run --env work YOUR_SCRIPT.py"},
		"project":        {report.Report{Verdict: report.Pass, Env: ofProject, Next: cures}, []string{folder}, "DONE", there + "--cuda-as-mps train.py"},
		"named script":   {report.Report{Verdict: report.Pass, Env: ofProject}, []string{folder + "/plot.py"}, "DONE", there + "plot.py"},
		"warning":        {report.Report{Verdict: report.Warn, Env: ofProject, Next: cures}, nil, "WARNING", "metalready repair --env work"},
		"failed":         {report.Report{Verdict: report.Fail, Env: bare, Next: cures}, nil, "FAIL", "metalready repair --env work"},
		"could not work": {report.Report{Verdict: report.Fail, Error: "x", Findings: []report.Finding{{Title: "So.", Fix: "Go online."}}}, nil, "FAIL", "Go online."},
	} {
		var out strings.Builder
		p := &printer{out: &out, ofChange: true, afterwards: func(r *report.Report) []string { return stepsAfterSetup(r, c.given) }}
		c.result.Summary, c.result.Log, c.result.Notes = "So.", "setup.log", []string{"A note."}
		p.report(&c.result)
		if want := "\n" + c.word + " So.\n  Next       " + c.next + "\n"; !strings.HasSuffix(out.String(), want) {
			t.Errorf("%s: want the end %q:\n%s", name, want, &out)
		}
	}
}
