//go:build long

package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"metalready/probes/model/report"

	"github.com/google/go-cmp/cmp"
)

var (
	kills     = flag.Int("kills", 50, "kill the real program at this many random moments")
	killStack = flag.String("kill-stack", "tensorflow", "the stack to do that with")
)

func TestKilledAtRandomMomentsSlowly(t *testing.T) {
	skipUnlessSlow(t)
	u := newUser(t)
	setup := func(name string) []string {
		return []string{"setup", "--yes", "--no-check", "--stack", *killStack, "--name", name}
	}
	i := u.installed(u.run(t, 0, setup("main")...), "3.12")
	i.write(t, i.prefix+"/notes.txt", "mine")
	envs := filepath.Dir(i.prefix)
	healthy := func(name string) bool {
		return u.run(t, 0, "repair", "--dry-run", "--env", name).Plan == nil
	}
	type operation struct {
		args    []string
		prepare func()
		isNew   func() bool
		takes   time.Duration
	}
	operations := []operation{
		{args: setup("extra"), isNew: func() bool { return healthy("extra") }, prepare: func() {}},
		{args: []string{"repair", "--yes", "--no-check", "--env", "main"}, isNew: func() bool { return healthy("main") }, prepare: func() {
			u.run(t, 0, "clean", "--states", "--yes")
			i.write(t, i.site+"/numpy/version.py", "damaged")
		}},
		{args: []string{"undo", "--yes", "--env", "main"}, isNew: func() bool { return !healthy("main") }, prepare: func() {
			i.write(t, i.site+"/numpy/version.py", "damaged")
			u.run(t, 0, "repair", "--yes", "--no-check", "--env", "main")
		}},
	}
	has := func(name string) bool { return exists(i.site + "/" + name) }
	// from makes the main environment healthy, and then runs a command on it.
	from := func(args ...string) {
		u.run(t, 0, "repair", "--yes", "--no-check", "--env", "main")
		u.run(t, 0, append(args, "--yes", "--env", "main")...)
	}
	without := func(name string) func() {
		return func() {
			from("add", name)
			from("uninstall", name)
		}
	}
	change := func(prepare func(), isNew func() bool, args ...string) operation {
		return operation{args: append(args, "--yes", "--env", "main"), prepare: prepare, isNew: func() bool { return healthy("main") && isNew() }}
	}
	operations = append(operations,
		change(without("pandas"), func() bool { return has("pandas") }, "add", "pandas"),
		change(func() { from("add", "pandas") }, func() bool { return !has("pandas") }, "uninstall", "pandas"),
		change(func() { from("add", "humanize==4.9.0"); from("add", "humanize") }, func() bool { return !has("humanize-4.9.0.dist-info") }, "upgrade", "humanize"),
		change(func() { without("tqdm")(); i.pip(t, "install", "tqdm") }, func() bool { return i.origins(t)["pip tqdm"] == report.Asked }, "keep"),
		change(func() { from("add", "--conda", "colorama"); from("uninstall", "colorama") }, func() bool { return has("colorama") }, "add", "--conda", "colorama"),
	)
	random, outcomes := rand.New(rand.NewPCG(1, 1)), map[string]int{}
	// The first round is not killed: it measures how long each operation takes.
	for n, killed := 0, 0; killed < *kills; n++ {
		op := &operations[n%len(operations)]
		op.prepare()
		before := snapshot(t, i.prefix)
		cmd, began := u.metalready(op.args...), time.Now()
		must(t, cmd.Start())
		if op.takes > 0 {
			defer time.AfterFunc(time.Duration(random.Float64()*float64(op.takes)), func() { _ = cmd.Process.Kill() }).Stop()
		}
		if _ = cmd.Wait(); op.takes == 0 {
			op.takes = time.Since(began)
		} else if !cmd.ProcessState.Exited() {
			killed++
		}

		interrupted := exists(u.home + "/.metalready/journal.json")
		saved := interrupted && exists(i.prefix)
		if saved {
			i.write(t, i.prefix+"/saved.ipynb", "after the kill")
		}
		if notes := u.run(t, 0, "detect").Notes; interrupted != strings.Contains(fmt.Sprint(notes), "was interrupted") {
			t.Fatalf("%s: the next launch said %q", op.args, notes)
		}
		if left := processesOf(envs); interrupted && left != nil {
			t.Fatalf("%s left %q running", op.args, left)
		}
		if saved {
			must(t, os.Remove(i.prefix+"/saved.ipynb"))
		}
		if rescued, _ := filepath.Glob(envs + "/*-rescued-*/*"); rescued != nil {
			t.Fatalf("%s: the app's own files were taken for the user's: %s", op.args, u.exec(t, "find", rescued...))
		}
		work, _ := filepath.Glob(envs + "/.metalready-kept/_work-*")
		isOld := cmp.Equal(before, snapshot(t, i.prefix)) && !exists(envs+"/extra")
		if notes, _ := os.ReadFile(i.prefix + "/notes.txt"); string(notes) != "mine" || work != nil || !isOld && !op.isNew() {
			t.Fatalf("%s left neither the old state nor the new; scratch: %q", op.args, work)
		}
		outcomes[fmt.Sprintf("%s killed=%v recovered=%v old=%v", op.args[0], !cmd.ProcessState.Exited(), interrupted, isOld)]++
		if exists(envs + "/extra") {
			if named := u.run(t, 0, "remove", "--yes", "--env", "extra").Plan.Deletes; named != nil {
				t.Fatalf("a new environment has things of the user's: %v", named)
			}
		}
	}
	if left := processesOf(u.home); left != nil {
		t.Errorf("still running: %q", left)
	}
	t.Log(outcomes)
}
