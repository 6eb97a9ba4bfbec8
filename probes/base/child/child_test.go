package child

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"metalready/probes/base/system"
)

func shell(script string) Command {
	return Command{Path: "/bin/sh", Args: []string{"-c", script}, Dir: "/", Timeout: time.Minute}
}

// The test binary re-runs itself as an app that starts one script and prints its output.
func TestMain(m *testing.M) {
	if script := os.Getenv("CHILD_TEST_APP"); script != "" {
		_ = Runner{Log: func(line string) { fmt.Println(line) }}.Run(context.Background(), shell(script))
		return
	}
	os.Exit(m.Run())
}

func waitGone(t *testing.T, pidText string) {
	t.Helper()
	pid, err := strconv.Atoi(strings.TrimSpace(pidText))
	if err != nil {
		t.Fatal(err)
	}
	for range 1000 {
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		if syscall.Kill(pid, 0) != nil || strings.Contains(string(stat), ") Z ") {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Fatalf("process %d outlived its app", pid)
}

func TestErrorNamesTheEnding(t *testing.T) {
	slow := shell("echo last words; sleep 60")
	slow.Timeout = time.Second
	missing := Command{Path: "/no/such/python", Dir: "/", Timeout: time.Minute}
	for want, command := range map[string]Command{
		"sh ended with status 7:\nlast words":                   shell("echo last words >&2; exit 7"),
		"sh was ended by signal SIGSEGV":                        shell("kill -SEGV $$"),
		"sh was ended by signal SIGKILL":                        shell("kill -KILL $$"),
		"did not finish within 1s and was stopped:\nlast words": slow,
		"python could not start":                                missing,
	} {
		err := Runner{}.Run(t.Context(), command)
		if _, ok := errors.AsType[*Error](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCancelKillsGrandchildren(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	var pid string
	err := Runner{Log: func(line string) { pid = line; cancel() }}.Run(ctx, shell("sleep 60 & echo $!; wait"))
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v, want cancellation", err)
	}
	waitGone(t, pid)
}

func TestNoChildOutlivesAKilledApp(t *testing.T) {
	app := exec.Command(os.Args[0])
	app.Env = append(os.Environ(), "CHILD_TEST_APP=sleep 60 & echo $!; wait")
	stdout, _ := app.StdoutPipe()
	if err := app.Start(); err != nil {
		t.Fatal(err)
	}
	pid, _ := bufio.NewReader(stdout).ReadString('\n')
	_ = app.Process.Kill()
	_ = app.Wait()
	waitGone(t, pid)
}

func TestChildGetsMoreThanFindersOpenFiles(t *testing.T) {
	app := exec.Command("/bin/sh", "-c", `ulimit -Sn 256; exec "$0"`, os.Args[0])
	app.Env = append(os.Environ(), "CHILD_TEST_APP=ulimit -Sn")
	out, err := app.Output()
	if limit, _ := strconv.Atoi(strings.TrimSpace(string(out))); err != nil || limit <= 256 {
		t.Fatalf("the child may open %q files: %v", out, err)
	}
}

func TestOnlyNetworkSettingsAreInherited(t *testing.T) {
	passes := map[string]bool{"HTTPS_PROXY": true, "OPENBLAS_CORETYPE": true, "PYTHONPATH": false, "PIP_TARGET": false, "CONDA_CHANNELS": false}
	for name := range passes {
		t.Setenv(name, "x")
	}
	out, err := Runner{}.Output(t.Context(), Command{Path: "/usr/bin/env", Dir: "/", Timeout: time.Minute})
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range passes {
		if got := slices.Contains(strings.Fields(string(out)), name+"=x"); got != want {
			t.Errorf("%s passed: %v, want %v", name, got, want)
		}
	}
}

func TestRosettaChildrenPreferArm64(t *testing.T) {
	got := Runner{Translated: true}.argv(Command{Path: "/bin/sh", Args: []string{"x"}})
	if want := []string{"/usr/bin/arch", "-arm64", "-x86_64", "/bin/sh", "x"}; !slices.Equal(got, want) {
		t.Fatalf("got %q", got)
	}
}

// macOS has no C.UTF-8, and a Linux need not have en_US.
func TestEachSystemGetsALocaleThatItHas(t *testing.T) {
	for on, want := range map[system.System]string{system.Mac: "LANG=en_US.UTF-8", system.Linux: "LANG=C.UTF-8"} {
		if !slices.Contains(Environ(on), want) {
			t.Errorf("%s got %q", on, Environ(on))
		}
	}
}
