package gui

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"metalready/probes/base/lists"
	"metalready/probes/model/report"
)

func TestCommandsBecomeTheWindowsWords(t *testing.T) {
	for text, want := range map[string]string{
		"Run `metalready doctor` on it.":                     "Use “Checks → Diagnose” on it.",
		"Or run `metalready add --conda git`, and try again": "Or use “Add git”, and try again",
		"Move it with `metalready add NAME==VERSION`.":       "Move it with “Packages → Add”.",
		"Start it with `metalready run --cuda-as-mps`.":      "Start it with “" + redirectLabel + "”.",
		"Compare the time with --device cpu.":                "Compare the time with “The CPU only”.",
		"Run `pip install --upgrade protobuf`.":              "Run `pip install --upgrade protobuf`.",
	} {
		if got := inWindowWords(text); got != want {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestEveryCommandInAMessageHasItsCounterpart(t *testing.T) {
	seen := 0
	for _, folder := range []string{"../engine", "../inspect", "../home", "../runs", "../state", "../../installer", "../../probes", "../../assets"} {
		err := filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
			if !slices.Contains([]string{".go", ".toml"}, filepath.Ext(path)) || strings.HasSuffix(path, "_test.go") {
				return err
			}
			source, err := os.ReadFile(path)
			for _, parts := range mention.FindAllStringSubmatch(string(source), -1) {
				seen++
				if found, _ := counterpartOf(parts[2]); found == nil {
					t.Errorf("%s names %s, which counterparts lacks", path, parts[0])
				}
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if seen == 0 {
		t.Error("no command was recognised")
	}
}

func TestAFixsCommandsBecomeButtonsWhereTheyCanWork(t *testing.T) {
	finding := report.Finding{Fix: "Run `metalready add --conda rust` or `metalready add NAME`, `metalready doctor`, or `metalready setup`."}
	for _, c := range []struct {
		env  *report.Env
		want string
	}{
		{&report.Env{Managed: true}, "Add rust, Diagnose, New Environment"},
		{&report.Env{}, "Diagnose, New Environment"},
		{nil, "New Environment"},
	} {
		labels := lists.Map(curesOf(finding, c.env), func(action report.Action) string { return action.Label })
		if got := strings.Join(labels, ", "); got != c.want {
			t.Errorf("%+v: %s", c.env, got)
		}
	}
	if !curesOf(finding, &report.Env{Managed: true})[0].Conda {
		t.Error("rust would come from the wrong place")
	}
}
