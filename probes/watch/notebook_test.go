package watch

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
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

// countSaves is a first cell, which adds up the sizes of the files that are put in the copy's place.
const countSaves = `import os, sys
saved = []
sys.addaudithook(lambda event, args: event == "os.rename" and saved.append(os.path.getsize(args[0])))`

func TestSavingACopyTakesLinearWork(t *testing.T) {
	const cells, freeBytes = 400, 64 << 20
	code := slices.Concat([]string{countSaves}, slices.Repeat([]string{"print('x' * 50_000)"}, cells), []string{"print('written', sum(saved))"})
	printed, status, saved := runNotebook(t, notebookOf(code...))
	written, err := strconv.Atoi(strings.TrimSpace(printed[strings.LastIndexByte(printed, ' '):]))
	// Saving after every cell would write the copy 200 times over.
	if err != nil || status != 0 || written > freeBytes+20*len(saved) {
		t.Errorf("status %d, %v: %d bytes were written for a copy of %d", status, err, written, len(saved))
	}
	if outputs := strings.Count(saved, `"output_type"`); outputs != cells+1 || !json.Valid([]byte(saved)) {
		t.Errorf("the copy has %d outputs", outputs)
	}
}

func TestASaveThatWasPutOffIsMadeDuringALongCell(t *testing.T) {
	const awaitAndDie = `import os, time
for _ in range(600):
    if "wombatwombat" in open("out.ipynb").read(): break
    time.sleep(0.1)
os.kill(os.getpid(), 9)`
	_, _, saved := runNotebook(t, notebookOf("import metalready_watch.notebook_copy as c; c.FREE_BYTES = c.REWRITES = 0", "print('wombat' * 2)", awaitAndDie))
	if !strings.Contains(saved, "wombatwombat") || !json.Valid([]byte(saved)) {
		t.Errorf("the copy is %s", saved)
	}
}
