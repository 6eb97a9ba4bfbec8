package pycode

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

// importsOf words each import with its line and the blocks around it.
func importsOf(code string) string {
	var found []string
	for statement := range Statements(code) {
		for _, one := range statement.Imports() {
			found = append(found, fmt.Sprint(one.Path(), "@", statement.Line, strings.Join(statement.Within, "/")))
		}
	}
	return strings.Join(found, " ")
}

func TestImports(t *testing.T) {
	for code, want := range map[string]string{
		"import a.b as c, d; import e":                                                       "a.b@1 d@1 e@1",
		"from a import (\n b, # c\n d as e,\n)\nfrom f import *":                             "a.b@1 a.d@1 f.*@5",
		"import a, \\\n b\nfrom .c import d":                                                 "a@1 b@1 .c.d@3",
		"'''\nimport no\n'''\n# import no\nx = 'import no'\nimport a":                        "a@6",
		"x = r'\\''; y = f\"{d[\"#\"]:{w}} {{\"; import a":                                   "a@1",
		"x = 'open\nimport a\ny = (1,\nimport b":                                             "a@2 b@4",
		"print 'old'\nimport the data first":                                                 "",
		"try: import a\nexcept: import b\nimport c":                                          "a@1try b@2except c@3",
		"class A:\n\tasync def f(x: int = {1: 2}) -> B:\n\n# note\n\t\timport a\n\timport b": "a@5class/def b@6class",
		"if n := f(x[1:]):\n  import a\nx: int = 1\n!echo it's (\nimport b":                  "a@2if b@5",
	} {
		if got := importsOf(code); got != want {
			t.Errorf("%q gave %q", code, got)
		}
	}
}

func TestMagics(t *testing.T) {
	var magics []string
	for statement := range Statements("x = (a\n% b)\nif x:\n  !pip install \\\n c\n%time f()") {
		if statement.Magic != "" {
			magics = append(magics, fmt.Sprint(statement.Line, statement.Magic))
		}
	}
	if got := strings.Join(magics, "|"); got != "4!pip install   c|6%time f()" {
		t.Error(got)
	}
}

func TestNotebooks(t *testing.T) {
	for text, want := range map[string]string{
		`{"cells": [{"cell_type": "markdown", "source": "x"}, {"cell_type": "code", "source": ["a\r\n", "b"]}]}`: "[{2 a\nb}]",
		`{"worksheets": [{"cells": [{"cell_type": "code", "input": "a"}]}]}`:                                     "[{1 a}]",
		`{"cells": [{"cell_type": "code", "source": 1}, {"cell_type": "code", "source": "a"}]}`:                  "[{1 } {2 a}]",
		`{"cells": [{"cell_type": "code", "source": "a"}], "metadata": {"kernelspec": {"language": "R"}}}`:       "[]",
	} {
		if notebook, err := ReadNotebook(text); fmt.Sprint(notebook.Cells) != want || err != nil {
			t.Errorf("%s gave %v, %v", text, notebook, err)
		}
	}
	if _, err := ReadNotebook("{\n\"cells\": [\n<<<<<<< HEAD\n"); !errors.Is(err, BrokenError{3}) {
		t.Errorf("%#v", err)
	}
}

func TestTheStandardLibrary(t *testing.T) {
	for module, want := range map[string]bool{"os.path": true, "__future__": true, "tomllib": true, "distutils": true,
		"urllib2": true, "numpy": false, "setuptools": false, "The": false} {
		if IsStandard(module) != want {
			t.Error(module)
		}
	}
}

func FuzzStatements(f *testing.F) {
	f.Add("if a:\n\tfrom .b import (c as d)\nx = f'{y[\"z\"]}' '''\n'''; import e\n!ls \\\n x")
	f.Fuzz(func(t *testing.T, code string) {
		line := 1
		for statement := range Statements(code) {
			if statement.Imports(); statement.Line < line || statement.Line > 1+strings.Count(code, "\n") {
				t.Fatalf("line %d follows line %d", statement.Line, line)
			}
			line = statement.Line
		}
	})
}

func FuzzNotebook(f *testing.F) {
	f.Add(`{"cells": [{"cell_type": "code", "source": ["%%bash\n", "ls \\\n a"]}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		notebook, _ := ReadNotebook(text)
		for _, cell := range notebook.Cells {
			if code := cell.Code(); code != "" && strings.Count(code, "\n") != strings.Count(cell.Text, "\n") {
				t.Errorf("%q became %q", cell.Text, code)
			}
		}
	})
}
