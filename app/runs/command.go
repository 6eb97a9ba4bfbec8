package runs

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"metalready/probes/base/plainfile"
	"metalready/probes/model/report"
	"metalready/probes/pyenv"
	"metalready/probes/watch"
)

// commandLine gives what to start for all but a notebook. Its first word is a path.
func commandLine(o Options, env watch.Activated) ([]string, error) {
	python := pyenv.Interpreter(env.Prefix)
	program, path := o.Program, o.path(o.Program)
	if strings.HasPrefix(program, "-") && program != "-" {
		program = "./" + program
	}
	installed := env.Find(o.Program)
	switch {
	case o.Program == "":
		return nil, report.BadRequest("No program was named", "Name a script, a notebook or a command.")
	case o.Module:
		return slices.Concat([]string{python}, o.words()), nil
	case program == "-":
		return slices.Concat([]string{python, program}, o.Args), nil
	case isFile(path):
		interpreter, err := interpreterOf(path, env)
		if interpreter == nil {
			program, _ = filepath.Abs(path)
		}
		return slices.Concat(interpreter, []string{program}, o.Args), err
	case installed != "" && (!plainfile.Present(path+"/__main__.py") || plainfile.Within(env.Prefix, installed)):
		return slices.Concat([]string{installed}, o.Args), nil // though a package's folder often has its command's name
	case plainfile.Present(path): // a folder for Python to run, or a pipe
		return slices.Concat([]string{python, program}, o.Args), nil
	case filepath.Ext(program) != "" || strings.Contains(program, "/"):
		return nil, report.BadRequest("There is no file "+o.Program, "Name a script, a notebook or a command, or a module with -m.")
	}
	return nil, report.BadRequest("There is no file or command "+o.Program+" in this environment",
		"Add the package that has it, or name a script or a notebook.")
}

// interpreterOf gives what runs a file, or nil for a program that runs by itself. A script needs no
// permission to execute, which a zip's have lost, and one for any Python gets the environment's.
func interpreterOf(path string, env watch.Activated) ([]string, error) {
	python, kind := []string{pyenv.Interpreter(env.Prefix)}, plainfile.Extension(path)
	start, _ := plainfile.Start(path, 512)
	first, _, _ := strings.Cut(strings.TrimPrefix(string(start), "\ufeff"), "\n")
	words := strings.Fields(strings.TrimPrefix(first, "#!"))
	switch {
	case strings.HasPrefix(kind, ".py"):
		return python, nil
	case isCompiled(path):
		return nil, nil
	case strings.HasPrefix(first, "#!") && len(words) > 0:
		if filepath.Base(words[0]) == "env" && len(words) > 1 {
			words = slices.DeleteFunc(words[1:], func(word string) bool { return word == "-S" })
		}
	case slices.Contains([]string{".sh", ".bash", ".command"}, kind):
		words = []string{"bash"}
	default:
		return python, nil
	}
	if len(words) == 0 || strings.HasPrefix(filepath.Base(words[0]), "python") {
		return python, nil
	}
	if strings.HasSuffix(first, "\r") {
		return nil, report.BadRequest(filepath.Base(path)+" has Windows' line endings, which a shell cannot read", "Save it with Unix line endings (LF).")
	}
	found := words[0]
	if !filepath.IsAbs(found) || !isFile(found) { // /usr/bin/bash is Linux's place for it
		found = env.Find(filepath.Base(found))
	}
	if found == "" {
		return nil, report.BadRequest(filepath.Base(path)+" needs "+words[0]+", which is not installed", "Install it, or name another program before the script.")
	}
	return append([]string{found}, words[1:]...), nil
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// isCompiled knows ELF, and Mach-O for one chip or several.
func isCompiled(path string) bool {
	start, _ := plainfile.Start(path, 4)
	return slices.ContainsFunc([]string{"\x7fELF", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe"}, func(magic string) bool {
		return bytes.Equal(start, []byte(magic))
	})
}
