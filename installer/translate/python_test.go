package translate

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"metalready/installer/sources"
	"metalready/installer/stack"
	"metalready/probes/model/spec"
	"metalready/probes/project"
)

func inputFor(t *testing.T, files map[string]string) Input {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	stacks, _ := stack.Load()
	read, err := project.Read(dir)
	if err != nil {
		t.Fatal(err)
	}
	read.ReadInstructions()
	return Input{Project: read, Machine: mac("m4"), Stacks: stacks, Offers: offers, Now: time.Date(2026, 12, 1, 0, 0, 0, 0, time.UTC)}
}

func mustTranslate(t *testing.T, in Input) *Translation {
	t.Helper()
	translation, err := Project(in)
	if err != nil {
		t.Fatal(err)
	}
	return translation
}

func TestThePythonAndItsReason(t *testing.T) {
	notebook := func(python string) string {
		return `{"cells": [], "metadata": {"language_info": {"name": "python", "version": "` + python + `"}}}`
	}
	for _, c := range []struct {
		file, content, date, chosen string
		failed                      []Trial
		want                        string
	}{
		{file: "a.py", want: "3.12, since it is the usual one"},
		{file: "a.py", date: "2023-05-01", want: "3.10, since it is the one of the project's time"},
		{file: "a.py", content: "import imp", want: "3.11, since the code imports modules that later ones have dropped"},
		{file: "a.py", content: "try:\n    import imp\nexcept ImportError:\n    pass", want: "3.12, since it is the usual one"},
		{file: "a.py", content: "import cgi", want: "3.12, since it is the usual one"},
		{file: "a.py", chosen: "3.9", want: "3.9, since you chose it"},
		{file: "a.ipynb", content: notebook("3.8.10"), want: "3.12, since it is the usual one for this framework; a.ipynb has Python 3.8"},
		{file: "a.ipynb", content: notebook("3.10.1"), want: "3.12, since the most of the project's packages are built for it"},
		{file: "a.ipynb", content: notebook("3.11.4"), want: "3.11, since the authors used it, by a.ipynb"},
		{file: ".python-version", content: "3.10", want: "3.10, since .python-version asks for it"},
		{file: ".python-version", content: "3.7", want: "3.9, since it is the nearest to Python 3.7"},
		{file: ".python-version", content: "3.13", failed: []Trial{{"3.13", "2.16.0"}}, want: "3.12, since no set of versions was found for Python 3.13"},
	} {
		in := inputFor(t, map[string]string{"requirements.txt": "torch\npandas", c.file: c.content})
		in.AsOf, in.Python, in.Failed = spec.AsOf{Date: c.date}, c.chosen, c.failed
		if got := mustTranslate(t, in).Python().String(); !strings.HasPrefix(got, c.want) {
			t.Errorf("%+v gave %q", c, got)
		}
	}
}

func TestTheProjectsOwnModuleIsNotADroppedOne(t *testing.T) {
	in := inputFor(t, map[string]string{"requirements.txt": "torch", "train.py": "import parser", "parser.py": "x = 1"})
	if got := mustTranslate(t, in).Python().Version; got != "3.12" {
		t.Errorf("got %s", got)
	}
}

func TestAReleaseThatHasFailedGivesWayToTheNext(t *testing.T) {
	in := inputFor(t, map[string]string{"requirements.txt": "torch", ".python-version": "3.10"})
	in.Failed = []Trial{{"3.10", "2.16.0"}}
	if got := mustTranslate(t, in).Trial(); got != (Trial{"3.10", "2.6.0"}) {
		t.Errorf("got %v", got)
	}
}

func TestTheDateAndItsSource(t *testing.T) {
	for _, c := range []struct {
		needs string
		asOf  spec.AsOf
		want  string
	}{
		{"pandas", spec.AsOf{Date: "2023-05-01", From: "a commit"}, "2023-05-01: a commit"},
		{"pandas", spec.AsOf{From: "it is new"}, "2026-12-01: today, since it is new"},
		{"pandas<2", spec.AsOf{From: "it is new"}, "2026-12-01: today, since it is new"},
		{"pandas==1.5.0", spec.AsOf{Date: "2023-05-01", From: "a commit"}, "2023-05-01: a commit"},
		{"pandas==1.5.0", spec.AsOf{Date: "2026-05-01", From: "a commit"}, "2022-06-30: the time of the versions that it pins"},
		{"pandas==1.5.0", spec.AsOf{From: "you chose that", Chosen: true}, "2026-12-01: today, since you chose that"},
	} {
		in := inputFor(t, map[string]string{"requirements.txt": c.needs})
		in.AsOf = c.asOf
		if got := mustTranslate(t, in).AsOf().String(); got != c.want {
			t.Errorf("%+v gave %q", c, got)
		}
	}
}

func TestAnIndexWithoutDatesIsNamed(t *testing.T) {
	in := inputFor(t, map[string]string{"requirements.txt": "pandas"})
	in.AsOf = spec.AsOf{Date: "2023-05-01", From: "a commit"}
	in.Offers = func(name string) []sources.Release {
		releases := offers(name)
		for i := range releases {
			releases[i].Uploaded = time.Time{}
		}
		return releases
	}
	if got := mustTranslate(t, in).AsOf(); got.Date != "2026-12-01" || !strings.Contains(got.From, "gives no dates") {
		t.Errorf("got %v", got)
	}
}

func TestANumberInProseThatIsNoVersionCostsNoPackage(t *testing.T) {
	input, _ := mustTranslate(t, inputFor(t, map[string]string{"a.py": "import pandas", "README.md": "| pandas | 85.3 |"})).Start()
	if len(input.Changed) != 1 || input.Changed[0].Line != "pandas" {
		t.Errorf("got %+v", input.Changed)
	}
}

func TestASecondFrameworkComesOnlyIfTheCodeAlwaysImportsIt(t *testing.T) {
	for code, want := range map[string]int{"import torch\ndef convert():\n    import tensorflow": 1, "import torch, tensorflow": 2} {
		if got := mustTranslate(t, inputFor(t, map[string]string{"a.py": code})).Frameworks; len(got) != want {
			t.Errorf("%q gave %d", code, len(got))
		}
	}
}

func TestAPyTorchThatProseMentionsIsOnlyAFloor(t *testing.T) {
	in := inputFor(t, map[string]string{"a.py": "import torch", "README.md": "It is fast, thanks to PyTorch 2.2."})
	if got := mustTranslate(t, in).Trial().Framework; got != "2.16.0" {
		t.Errorf("got %s", got)
	}
}
