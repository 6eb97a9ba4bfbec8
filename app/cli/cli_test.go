package cli

import (
	"context"
	"os"
	"strconv"
	"strings"
	"testing"

	"metalready/app/engine"
	"metalready/probes/sharedtest"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"metalready": func() { os.Exit(Main(engine.New)) }})
}

func TestScripts(t *testing.T) {
	sharedtest.ResetSignalsForChildren()
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", env.WorkDir+"/home")
			env.Setenv("CONDA_EXE", "")
			return os.MkdirAll(env.WorkDir+"/home", 0o755)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// status N ARGS... runs metalready and demands that exit status.
			"status": func(ts *testscript.TestScript, _ bool, args []string) {
				got := "exit status 0"
				if err := ts.Exec("metalready", args[1:]...); err != nil {
					got = err.Error()
				}
				if got != "exit status "+args[0] {
					ts.Fatalf("%s, want %s", got, args[0])
				}
			},
		},
	})
}

func TestAnythingButYesCancels(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("METALREADY_HOME", "")
	for _, answer := range []string{"n\n", "\n", ""} {
		var out strings.Builder
		status := Run(context.Background(), engine.New, []string{"setup"}, Streams{In: strings.NewReader(answer), Out: &out, Err: &out, InTerminal: true})
		if made, _ := os.ReadDir(home); status != exitCancelled || len(made) > 0 || !strings.Contains(out.String(), "Go ahead?") {
			t.Errorf("%s: status %d, made %v:\n%s", strconv.Quote(answer), status, made, &out)
		}
	}
}

func TestColourOnlyOnATerminalThatWantsIt(t *testing.T) {
	t.Setenv("TERM", "xterm")
	for noColor, want := range map[string]bool{"": true, "1": false} {
		t.Setenv("NO_COLOR", noColor)
		var out strings.Builder
		Run(context.Background(), engine.New, []string{"detect"}, Streams{Out: &out, Err: &out, OutTerminal: true})
		if strings.Contains(out.String(), "\x1b[") != want {
			t.Errorf("NO_COLOR=%q gave %q", noColor, &out)
		}
	}
}
