package gui

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"metalready/app/runs"
	"metalready/probes/model/report"
)

var errNothingToRun = report.BadRequest("There is nothing to run", "Type a command, or choose a script or a notebook.")

// commandLine is a run's program and arguments, as one would type them in its folder.
func commandLine(options runs.Options) string {
	if options.Program == "" {
		return ""
	}
	words := []string{options.Program}
	inFolder, isInFolder := strings.CutPrefix(options.Program, options.Dir+"/")
	switch {
	case options.Module:
		words = []string{"python", "-m", options.Program}
	case isInFolder && filepath.Ext(inFolder) != "": // a bare name would be looked for among the commands
		words = []string{inFolder}
	}
	return shellescape.QuoteCommand(append(words, options.Args...))
}

// parseCommand gives the program and the arguments of a line that was typed for a folder.
// What only a shell can do, such as a pipe, is given to bash.
func parseCommand(_ context.Context, line, folder string) ([]string, error) {
	parsed, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return nil, report.BadRequest("The command cannot be read", "Write it as you would in a terminal. At "+err.Error()+".")
	}
	if len(parsed.Stmts) == 0 {
		return nil, errNothingToRun
	}
	call := plainCall(parsed)
	if call == nil {
		return []string{"bash", "-c", withPythonBeforeScripts(line, parsed)}, nil
	}
	variables := expand.ListEnviron(append(os.Environ(), "PWD="+folder)...)
	words, err := expand.Fields(&expand.Config{Env: variables, ReadDir2: os.ReadDir}, call.Args...)
	if err == nil && len(words) == 0 {
		return nil, errNothingToRun
	}
	return words, err
}

// plainCall gives nil unless the line is one program with arguments that do not depend on the environment.
func plainCall(parsed *syntax.File) *syntax.CallExpr {
	first := parsed.Stmts[0]
	call, isCall := first.Cmd.(*syntax.CallExpr)
	if !isCall || len(parsed.Stmts) > 1 || len(first.Redirs) > 0 || len(call.Assigns) > 0 {
		return nil
	}
	for node := range syntax.Preorder(call) {
		switch node.(type) {
		case *syntax.ParamExp, *syntax.CmdSubst, *syntax.ProcSubst:
			return nil
		}
	}
	return call
}

// withPythonBeforeScripts lets `train.py | tee log` mean in a shell what `train.py` means without one.
func withPythonBeforeScripts(line string, parsed *syntax.File) string {
	var starts []uint
	for node := range syntax.Preorder(parsed) {
		call, isCall := node.(*syntax.CallExpr)
		if !isCall || len(call.Args) == 0 {
			continue
		}
		program := line[call.Args[0].Pos().Offset():call.Args[0].End().Offset()]
		if strings.HasSuffix(strings.TrimRight(program, `'"`), ".py") {
			starts = append(starts, call.Args[0].Pos().Offset())
		}
	}
	slices.Sort(starts)
	for _, at := range slices.Backward(starts) {
		line = line[:at] + "python " + line[at:]
	}
	return line
}
