package proof

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"metalready/probes/base/stored"
	"metalready/probes/model/report"
	"metalready/probes/project"
	"metalready/probes/pyenv"
)

func write(t *testing.T, folder string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		if err := stored.WriteBytes(filepath.Join(folder, name), []byte(content)); err != nil {
			t.Fatal(err)
		}
	}
}

// prove runs a real Python, in an environment that has one package for each top module among the files.
func prove(t *testing.T, packages, code map[string]string) *Proof {
	t.Helper()
	prefix, folder := t.TempDir(), t.TempDir()
	if out, err := exec.Command("python3", "-m", "venv", "--without-pip", prefix).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	sites, _ := filepath.Glob(prefix + "/lib/python3*/site-packages")
	write(t, sites[0], packages)
	records := map[string]string{}
	for file := range packages {
		top, _, _ := strings.Cut(ModuleOf(file), ".")
		records[top+"-1.0.dist-info/METADATA"] = "Name: " + top + "\nVersion: 1.0\n"
		records[top+"-1.0.dist-info/RECORD"] += file + ",,\n"
	}
	write(t, sites[0], records)
	write(t, folder, code)
	read, err := project.Read(folder)
	if err != nil {
		t.Fatal(err)
	}
	needs := read.Code.Needs()
	outcomes, err := Python{Prefix: prefix}.Try(t.Context(), needs.Names)
	if err != nil {
		t.Fatal(err)
	}
	return Judge(needs, outcomes, pyenv.Read(prefix))
}

var library = map[string]string{
	"lib/__init__.py": "from . import layers\nclass Model: pass\ndef __getattr__(name):\n  if name == 'Lazy': return Model\n" +
		"  if name == 'Heavy': import yaml\n  raise AttributeError(f'module lib has no attribute {name}')\n",
	"lib/layers.py": "Dense = 1", "lib/extra.py": "x = 1",
	"user/__init__.py": "from lib import removed", "crash/__init__.py": "import os; os.abort()",
}

func TestEachNameIsResolvedAndToldByItsCause(t *testing.T) {
	for code, want := range map[string]string{
		"from lib import Model, Lazy, extra\nimport lib\nlib.layers.Dense\nlib.extra.x\nModel.set_later": "",
		"from lib import AdamW":                        "import-failed: lib.AdamW (a.py, line 1), which lib 1.0 lacks; it stops a.py",
		"import lib as l\nclass A(l.layers.Old): pass": "import-failed: lib.layers.Old (a.py, line 2), which lib 1.0 lacks; it stops a.py",
		"import lib.gone.deep":                         "import-failed: lib.gone (a.py, line 1), which lib 1.0 lacks; it stops a.py",
		"import lib\ndef f():\n  return lib.float":     "project-name-missing: lib.float (a.py, line 3), which lib 1.0 lacks",
		"import user":                                  "import-failed: lib.removed (a.py, line 1), which lib 1.0 lacks, and user 1.0 needs; it stops a.py",
		"from lib import Heavy":                        "project-import-missing: yaml (a.py, line 1), and lib 1.0 needs; it stops a.py",
		"import google.colab":                          "project-import-foreign: google.colab (a.py, line 1), which is only for",
		"import lib\nfrom collections import Nothing":  "import-failed: collections.Nothing (a.py, line 2), which this Python lacks; it stops a.py",
		"import lib, crash\nfrom lib import Model":     "import-failed: crash (a.py, line 1): Python ",
		"if __name__ == '__main__':\n  import cv2":     "project-import-missing: cv2 (a.py, line 2); it stops a.py",
		"import lib\n!mkdir out":                       "project-syntax: a.py: SyntaxError: invalid syntax (a.py, line 2); it stops a.py",
		// None of these stops the code.
		"try:\n  from lib import New\nexcept ImportError:\n  from lib import Model": "",
		"def f():\n  import wandb":                                  "",
		"import lib\nlib.float = float\nlib.float":                  "",
		"import lib\ndef f(lib):\n  return lib.keys()":              "",
		"import lib\nif hasattr(lib, 'xpu'):\n  lib.xpu.start()":    "",
		"import lib\nok = hasattr(lib, 'xpu') and lib.xpu.is_there": "",
	} {
		t.Run(code, func(t *testing.T) {
			t.Parallel()
			got := ""
			for _, finding := range prove(t, library, map[string]string{"a.py": code}).Verdict().Findings {
				got += finding.ID + ": " + finding.Evidence
			}
			if !strings.HasPrefix(got, want) || (got == "") != (want == "") {
				t.Errorf("got  %q\nwant %q", got, want)
			}
		})
	}
}

func TestTheVerdictCountsTheScriptsThatCanStart(t *testing.T) {
	mark := filepath.Join(t.TempDir(), "ran")
	v := prove(t, library, map[string]string{
		"train.py":           "import lib\nfrom core.net import Net\nopen('" + mark + "', 'w')",
		"evaluate.py":        "from core.deep.score import score",
		"tools/plot.py":      "import cv2, helper_that_is_lost\nimport lib",
		"core/__init__.py":   "open('" + mark + "', 'w')",
		"core/net.py":        "from lib import Model\ndef later():\n  from . import old",
		"core/old.py":        "from lib import AdamW",
		"core/deep/score.py": "from ..old import AdamW", "core/deep/__init__.py": "",
		"tests/test_a.py": "import pytest",
	}).Verdict()
	if v.Sentence != "1 of the project's 3 scripts can start." || v.Check.Status != report.Warned || !slices.Equal(v.ToAdd, []string{"opencv-python"}) {
		t.Errorf("got %+v", v)
	}
	if last := v.Findings[1]; !strings.HasSuffix(last.Evidence, "(core/old.py, line 1), which lib 1.0 lacks; it stops evaluate.py") {
		t.Errorf("got %+v", last)
	}
	if _, err := os.Stat(mark); err == nil {
		t.Error("the project's code ran")
	}
}
