package project

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

type files map[string]string

// write puts files in a new folder named demo. A name may lead out of it with ../.
func write(t testing.TB, content files) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "demo")
	must(t, os.Mkdir(dir, 0o755))
	for name, text := range content {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(text), 0o644))
	}
	return dir
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func mustRead(t testing.TB, paths ...string) *Project {
	t.Helper()
	p, err := Read(paths...)
	must(t, err)
	return p
}

// brief words each line with all that was made of it.
func brief(p *Project) (lines []string) {
	kinds := []string{"pip", "conda", "direct", "constraint", "index", "channel", "option", "import", "unreadable", "apt"}
	for _, l := range p.Lines {
		text := kinds[l.Kind] + " " + l.Name
		add := func(when bool, part string) {
			if when {
				text += part
			}
		}
		add(len(l.Extras) > 0, "["+strings.Join(l.Extras, ",")+"]")
		text += l.Specifier
		add(l.Build != "", " build "+l.Build)
		add(l.Place != "", " @"+strings.Replace(l.Place, p.Folder, ".", 1))
		add(l.Editable, " editable")
		add(l.Locked, " locked")
		add(l.Marker != "", " ; "+l.Marker)
		add(l.Kind == Option, l.Text)
		add(l.Kind == Unreadable, l.Where)
		lines = append(lines, strings.Join(strings.Fields(text), " "))
	}
	return lines
}

// expect reads a folder, and compares its lines with the wanted ones, which are one to a line.
func expect(t *testing.T, content files, want string) *Project {
	t.Helper()
	p := mustRead(t, write(t, content))
	expectLines(t, p, want)
	return p
}

func expectLines(t *testing.T, p *Project, want string) {
	t.Helper()
	var wanted []string
	for line := range strings.Lines(strings.TrimSpace(want)) {
		wanted = append(wanted, strings.TrimSpace(line))
	}
	if diff := cmp.Diff(wanted, brief(p)); diff != "" {
		t.Error(diff)
	}
}

func expectIn(t *testing.T, got any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprintf("%+v", got), part) {
			t.Errorf("%+v lacks %q", got, part)
		}
	}
}

// notebook makes one of code cells.
func notebook(cells ...string) string {
	var parts []string
	for _, cell := range cells {
		source, _ := json.Marshal(strings.SplitAfter(cell, "\n"))
		parts = append(parts, `{"cell_type": "code", "source": `+string(source)+`}`)
	}
	return `{"cells": [` + strings.Join(parts, ",\n") + `], "metadata": {"language_info": {"name": "python", "version": "3.11.4"}}}`
}
