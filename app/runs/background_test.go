package runs

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v3/process"

	"metalready/app/inspect"
	"metalready/probes/base/child"
	"metalready/probes/base/system"
	"metalready/probes/model/report"
)

const asApp = "RUNS_TEST_AS_APP"

// As an app, the test binary starts one run and then waits to be killed.
func TestMain(m *testing.M) {
	if folder := os.Getenv(asApp); folder != "" {
		inspector, _ := inspect.New()
		_, _ = Runner{inspector}.Start(context.Background(), shell(folder, spreading))
		time.Sleep(time.Minute)
	}
	os.Exit(m.Run())
}

// spreading starts children that ignore Ctrl-C, one of them in a session of its own.
const spreading = `python -c 'import os, time; os.setsid(); time.sleep(600)' "$0" &
python -c 'import time; time.sleep(600)' "$0" &
while echo tick; do sleep 0.02; done`

func shell(folder, script string) Options {
	return Options{Env: folder + "/env", Dir: folder, Program: "sh", Args: []string{"-c", script, folder}}
}

func newRunner(t *testing.T) (Runner, string) {
	folder := t.TempDir()
	if output, err := exec.Command("python3", "-m", "venv", "--without-pip", folder+"/env").CombinedOutput(); err != nil {
		t.Skipf("there is no Python: %v %s", err, output)
	}
	t.Setenv("METALREADY_HOME", folder+"/.state")
	inspector, err := inspect.New()
	if err != nil {
		t.Fatal(err)
	}
	return Runner{inspector}, folder
}

// processesIn finds those whose command line names the test's folder.
func processesIn(folder string) (found map[int]string) {
	found = map[int]string{}
	all, _ := process.Processes()
	for _, one := range all {
		if line, _ := one.Cmdline(); strings.Contains(line, folder) {
			found[int(one.Pid)] = line
		}
	}
	return found
}

func await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never came to this: " + what)
		}
	}
}

func outputOf(e Runner, id string) string {
	var output strings.Builder
	_ = e.CopyOutput(id, &output)
	return output.String()
}

func TestARunCanBeTypedToAndRepeated(t *testing.T) {
	e, folder := newRunner(t)
	options := Options{Env: folder + "/env", Dir: folder, Program: "python", CUDAAsMPS: true, Args: []string{"-c",
		`import getpass, resource; print("hello", input("name? "), len(getpass.getpass()), resource.getrlimit(resource.RLIMIT_NOFILE)[0] > 256)`}}
	run, err := e.Start(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	for _, exchange := range [][2]string{{"name?", "Ada\n"}, {"Password:", "wombat\n"}} {
		await(t, exchange[0], func() bool { return e.Live(run.ID).LastLine == exchange[0] })
		if err := e.Type(run.ID, exchange[1]); err != nil {
			t.Fatal(err)
		}
	}
	var output strings.Builder
	if err := e.Follow(t.Context(), run.ID, &output); err != nil || !strings.Contains(output.String(), "hello Ada 6 True") || strings.Contains(output.String(), "wombat") {
		t.Errorf("%q %v", output.String(), err)
	}
	ended, err := e.Open(run.ID)
	if err != nil || ended.State != report.Ended || ended.Report.Run.ID != run.ID || ended.Options.toKeep().Dir != folder ||
		!ended.Options.CUDAAsMPS || !slices.Equal(ended.Options.Args, options.Args) {
		t.Errorf("%+v %v", ended, err)
	}
	if e.Type(run.ID, "late\n") == nil || e.Forget(run.ID) != nil || len(e.store().All()) != 0 {
		t.Error("an ended run took input, or could not be forgotten")
	}
}

func TestKillsLoseNoRunAndStopLeavesNoProcess(t *testing.T) {
	e, folder := newRunner(t)
	random := rand.New(rand.NewPCG(25, 1))
	self, _ := os.Executable()
	for round := range 16 {
		app := exec.Command(self)
		app.Env = append(os.Environ(), asApp+"="+folder)
		if err := app.Start(); err != nil {
			t.Fatal(err)
		}
		id := fmt.Sprint(round + 1)
		await(t, "its folder", func() bool { _, found := e.store().Find(id); return found })
		time.Sleep(time.Duration(random.IntN(1<<random.IntN(10))) * time.Millisecond)
		_ = app.Process.Kill()
		_ = app.Wait()

		killsRunner := round%2 == 1
		for pid, line := range processesIn(folder) {
			if killsRunner && strings.HasPrefix(line, runnerName) {
				_ = syscall.Kill(pid, syscall.SIGKILL)
				await(t, "being lost", func() bool { run, _ := e.Open(id); return run.State == report.Lost })
			}
		}
		run, err := e.Open(id)
		if err != nil {
			t.Fatal(err)
		}
		if run.State == report.Running { // then it must really go on
			ticks := strings.Count(outputOf(e, id), "tick")
			await(t, "more output", func() bool { return strings.Count(outputOf(e, id), "tick") > ticks })
		}
		if err := e.Stop(t.Context(), id); err != nil {
			t.Fatal(err)
		}
		await(t, fmt.Sprint("no process, in round ", round), func() bool { return len(processesIn(folder)) == 0 })
		if after, _ := e.Open(id); after.State != map[bool]report.RunState{true: report.Stopped, false: report.Lost}[run.State == report.Running] {
			t.Errorf("round %d: it was %s, and is %s", round, run.State, after.State)
		}
	}
}

func TestANotificationKeepsItsTextOutOfTheScript(t *testing.T) {
	const title = `" & do shell script "x`
	notify(system.Mac, func(_ context.Context, c child.Command) error {
		if filepath.Base(c.Path) != "osascript" || c.Args[len(c.Args)-2] != title || strings.Contains(c.Args[3], title) {
			t.Errorf("%+v", c)
		}
		return nil
	}, title, "It finished.")
}
