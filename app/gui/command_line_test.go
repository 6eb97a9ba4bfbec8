package gui

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"metalready/app/runs"
	"metalready/probes/base/system"
)

func TestATypedCommandMeansWhatItWouldInATerminal(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("HOME", "/home/me")
	for _, name := range []string{"a.csv", "b c.csv"} {
		if err := os.WriteFile(filepath.Join(folder, name), nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for line, want := range map[string][]string{
		`train.py --name "a b" ''`:     {"train.py", "--name", "a b", ""},
		`train.py *.csv '*.csv' ~/out`: {"train.py", "a.csv", "b c.csv", "*.csv", "/home/me/out"},
		`SEED=1 train.py | tee log`:    {"bash", "-c", "SEED=1 python train.py | tee log"},
		`python a.py && b.py`:          {"bash", "-c", "python a.py && python b.py"},
		`ls $CONDA_PREFIX`:             {"bash", "-c", "ls $CONDA_PREFIX"},
		`train.py "open`:               nil,
		` `:                            nil,
	} {
		got, err := parseCommand(t.Context(), line, folder)
		if !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%s gave %q, %v", line, got, err)
		}
	}
}

func TestACommandSurvivesTheForm(t *testing.T) {
	args := []string{"it's", "$HOME", "*", "~", "", "a\nb", "{1,2}", "#"}
	line := commandLine(runs.Options{Program: "/my work/train it.py", Dir: "/my work", Args: args})
	got, err := parseCommand(t.Context(), line, "/")
	if !slices.Equal(got, append([]string{"train it.py"}, args...)) {
		t.Errorf("%s gave %q, %v", line, got, err)
	}
}

func TestAFileIsShownAndNeverOpened(t *testing.T) {
	if got := revealCommand(system.Mac, "/a/show_mm.py"); !slices.Equal(got, []string{"/usr/bin/open", "-R", "/a/show_mm.py"}) {
		t.Error(got)
	}
	if got := revealCommand(system.Linux, "/a/show_mm.py"); !slices.Equal(got, []string{"xdg-open", "/a"}) {
		t.Error(got)
	}
}
