package watch

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"metalready/probes/pycode"
	"metalready/probes/sharedtest"
)

// runNotebook gives what the runner printed, its exit status and the copy.
func runNotebook(t *testing.T, notebook string) (printed string, status int, saved string) {
	t.Helper()
	python, err := exec.LookPath("python3")
	if err != nil {
		t.Skip(err)
	}
	dir := t.TempDir()
	source, copied := filepath.Join(dir, "in.ipynb"), filepath.Join(dir, "out.ipynb")
	if err := os.WriteFile(source, []byte(notebook), 0o600); err != nil {
		t.Fatal(err)
	}
	// Without site-packages there is no IPython, whatever this machine has.
	command := exec.CommandContext(t.Context(), python, "-BS", "-m", "metalready_watch.notebook", source, copied, "--fast")
	command.Env = append(os.Environ(), "PYTHONPATH="+filepath.Join(sharedtest.Root(), "assets", "watch"))
	output, _ := command.CombinedOutput()
	if after, _ := os.ReadFile(source); string(after) != notebook {
		t.Errorf("the notebook became %s", after)
	}
	text, _ := os.ReadFile(copied)
	return string(output), command.ProcessState.ExitCode(), string(text)
}

func notebookOf(code ...string) string {
	cells := []map[string]string{{"cell_type": "markdown", "source": "A title"}}
	for _, source := range code {
		cells = append(cells, map[string]string{"cell_type": "code", "source": source})
	}
	text, _ := json.Marshal(map[string]any{"cells": cells})
	return string(text)
}

func TestANotebookRunsIntoItsCopy(t *testing.T) {
	for _, c := range []struct {
		notebook       string
		status         int
		printed, saved string
	}{
		{notebookOf("import os, sys", "print(sys.argv, os.path.exists('in.ipynb'))\n6 * 7"), 0, "['in.ipynb', '--fast'] True\n42\n", `"text/plain": "42"`},
		{notebookOf("\n1 / 0", "print('later' * 2)"), 1, "last):\n  File \"in.ipynb, cell 2\", line 2,", `"ename": "ZeroDivisionError"`},
		{notebookOf("print('a' * 3); raise SystemExit(3)"), 3, "aaa", "aaa"},
		{notebookOf("for i in range(5000): print('-' * 200, i)"), 0, " 2500\n", "left out of the copy"},
		{notebookOf("%time 1"), 1, "needs IPython", "SyntaxError"},
		{"{\n]", 2, "is damaged at line 2", ""},
		{`{"cells": [], "metadata": {"kernelspec": {"language": "R"}}}`, 2, "is written in R", ""},
	} {
		printed, status, saved := runNotebook(t, c.notebook)
		if status != c.status || !strings.Contains(printed, c.printed) || strings.Contains(printed, "laterlater") {
			t.Errorf("%s ended with %d, and printed %.500s", c.notebook, status, printed)
		}
		if !strings.Contains(saved, c.saved) || len(saved) > 250_000 || json.Valid([]byte(saved)) != (c.saved != "") {
			t.Errorf("%s was saved as %.500s", c.notebook, saved)
		}
	}
}

func TestACopyKnowsItsCode(t *testing.T) {
	_, _, saved := runNotebook(t, notebookOf("x = 'é\u00a0'\r\n", "print(x)"))
	copied, err := pycode.ReadNotebook(saved)
	if err != nil || copied.CodeWhenRun != copied.CodeDigest() {
		t.Errorf("%v: the digest is %s in %s", err, copied.CodeDigest(), saved)
	}
}
