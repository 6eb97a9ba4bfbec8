package gui

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	// slowCall reaches the engine or the disk.
	slowCall = regexp.MustCompile(`(^|\.)(engine|worker|e)\.|^(os|exec|plainfile|stored|project|pyenv|pack|exported|home|inspect|workload|filepanel)\.|^context\.(Background|TODO)$`)
	// quickCalls are let through. The first page needs them, and they read only the app's own records.
	quickCalls = []string{"u.engine.Inspect.Named", "u.engine.Inspect.Interrupted"}
	// beforeTheWindow are the files that run before there is a UI thread.
	beforeTheWindow = []string{"main.go", "crash.go"}
	// startsTasks are the functions that make the contexts of background work.
	startsTasks = []string{"newUI", "aside", "refresh", "examineChosen", "ask"}
)

// Only background work has a context, so a function without one runs on the UI thread.
func TestNothingSlowRunsOnTheUIThread(t *testing.T) {
	names, _ := filepath.Glob("*.go")
	files, inBackground := token.NewFileSet(), 0
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") || slices.Contains(beforeTheWindow, name) {
			continue
		}
		file, err := parser.ParseFile(files, name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		ast.PreorderStack(file, nil, func(node ast.Node, around []ast.Node) bool {
			call, isCall := node.(*ast.CallExpr)
			if !isCall {
				return true
			}
			callee := types.ExprString(call.Fun)
			function, _ := around[1].(*ast.FuncDecl)
			switch {
			case !slowCall.MatchString(callee), slices.Contains(quickCalls, callee):
			case strings.HasPrefix(callee, "context.") && slices.Contains(startsTasks, function.Name.Name):
			case offTheUIThread(around):
				inBackground++
			default:
				t.Errorf("%s calls %s on the UI thread", files.Position(call.Pos()), callee)
			}
			return true
		})
	}
	if inBackground == 0 {
		t.Error("no call of the engine was recognised")
	}
}

// offTheUIThread judges the innermost function: it takes a context, or it starts a goroutine.
func offTheUIThread(around []ast.Node) bool {
	takesContext := func(function *ast.FuncType) bool {
		return len(function.Params.List) > 0 && types.ExprString(function.Params.List[0].Type) == "context.Context"
	}
	for i, node := range slices.Backward(around) {
		switch node := node.(type) {
		case *ast.FuncDecl:
			return takesContext(node.Type)
		case *ast.FuncLit:
			call, isCall := around[i-1].(*ast.CallExpr)
			_, isGo := around[i-2].(*ast.GoStmt)
			if isCall && strings.HasPrefix(types.ExprString(call.Fun), "slices.") {
				continue // it is called at once, where it stands
			}
			return takesContext(node.Type) || isGo || isCall && types.ExprString(call.Fun) == "u.running.Go"
		}
	}
	return false
}
