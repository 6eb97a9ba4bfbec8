package runs

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"metalready/app/runs/kept"
	"metalready/probes/model/report"
)

// Options says what to run.
type Options struct {
	Env       string
	Program   string // a script, a notebook or a command, or with Module a module's name
	Module    bool
	Args      []string
	Dir       string // "" is the current folder
	Device    string
	CUDAAsMPS bool
	TF1       bool
	NoVerify  bool
	TraceNaN  bool
	OnCPU     []string // operations to add to those that the project has on the CPU

	// The rest is for a run in the terminal.
	In       io.Reader
	Out, Err io.Writer
	// Chosen hears why the run is in the environment that it is in, if none was named. It may be nil.
	Chosen func(sentence string)
	// Ahead hears of the lines that will not work here, before the program starts. It may be nil.
	Ahead func([]report.Finding)
	// Alert hears of wrong numbers as soon as they are found. It may be nil.
	Alert func(sentence string)
}

// toKeep leaves OnCPU out: that is the project's now, and a repeat must not undo a later choice.
func (o Options) toKeep() kept.Command {
	return kept.Command{
		Env: o.Env, Program: o.Program, Module: o.Module, Args: o.Args, Dir: o.Dir, Device: o.Device,
		CUDAAsMPS: o.CUDAAsMPS, TF1: o.TF1, NoVerify: o.NoVerify, TraceNaN: o.TraceNaN,
	}
}

func optionsOf(c kept.Command) Options {
	return Options{
		Env: c.Env, Program: c.Program, Module: c.Module, Args: c.Args, Dir: c.Dir, Device: c.Device,
		CUDAAsMPS: c.CUDAAsMPS, TF1: c.TF1, NoVerify: c.NoVerify, TraceNaN: c.TraceNaN,
	}
}

func (o Options) isNotebook() bool {
	return !o.Module && strings.EqualFold(filepath.Ext(o.Program), ".ipynb")
}

// words gives the program and its arguments, as they follow `metalready run`.
func (o Options) words() []string {
	if o.Module {
		return slices.Concat([]string{"-m", o.Program}, o.Args)
	}
	return slices.Concat([]string{o.Program}, o.Args)
}

// path gives a file that the command names, as the app finds it.
func (o Options) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(o.Dir, name)
}

// codeFile gives the user's Python file or notebook that the command is about, or "".
func (o Options) codeFile() string {
	words := o.words()
	for at, word := range words {
		isCode := slices.Contains([]string{".py", ".ipynb"}, strings.ToLower(filepath.Ext(word)))
		candidates := []string{word}
		if at > 0 && words[at-1] == "-m" { // only a module that lies in the folder is the user's own
			module := strings.ReplaceAll(word, ".", "/")
			isCode, candidates = true, []string{module + "/__main__.py", module + ".py"}
		}
		for _, candidate := range candidates {
			if isCode && isFile(o.path(candidate)) {
				return o.path(candidate)
			}
		}
	}
	return ""
}

// codeFolder gives the folder of the user's script, or else the one that the command runs in.
func (o Options) codeFolder() string {
	folder := o.Dir
	if file := o.codeFile(); file != "" && !slices.Contains(o.words(), "-m") {
		folder = filepath.Dir(file)
	} else if script := o.path(o.Program); !o.Module && isFile(script) && !isCompiled(script) {
		folder = filepath.Dir(script)
	}
	folder, _ = filepath.Abs(folder)
	if real, err := filepath.EvalSymlinks(folder); err == nil {
		return real
	}
	return folder
}
