package txn

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"metalready/probes/base/child"
	"metalready/probes/base/stored"
)

func write(t *testing.T, root string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		if err := stored.WriteBytes(filepath.Join(root, name), []byte(content)); err != nil {
			t.Fatal(err)
		}
	}
}

// contents reads every file under root. A state set aside appears under the name "aside".
func contents(root string) map[string]string {
	files := map[string]string{}
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, _ error) error {
		parts := strings.Split(strings.TrimPrefix(path, root+"/"), "/")
		if parts[0] == keptFolder && len(parts) > 1 && strings.HasPrefix(parts[1], "env-") && parts[1] != "env-kept" {
			parts = append([]string{"aside"}, parts[2:]...)
		}
		if data, err := os.ReadFile(path); err == nil && entry.Name() != "id" {
			files[strings.Join(parts, "/")] = string(data)
		}
		return nil
	})
	return files
}

// dieAt runs work and abandons it after its nth step, as kill -9 would.
func dieAt(n int, journal string, work func(Manager)) (died bool) {
	type killed struct{}
	defer func() {
		if r := recover(); r == (killed{}) {
			died = true
		} else if r != nil {
			panic(r)
		}
	}()
	work(Manager{Journal: journal, AfterStep: func(string) {
		if n--; n == 0 {
			panic(killed{})
		}
	}})
	return false
}

func TestEveryInterruptionLeavesTheOldStateOrTheNew(t *testing.T) {
	const kept = keptFolder + "/env-kept"
	for name, c := range map[string]struct {
		intent   Intent
		old, new map[string]string
	}{
		"create":  {Intent{}, map[string]string{}, map[string]string{"env/f": "new", "record": "new"}},
		"replace": {Intent{}, map[string]string{"env/f": "old", "record": "old"}, map[string]string{"env/f": "new", "aside/f": "old", "record": "new"}},
		"carry": {
			Intent{Carry: "envs"}, map[string]string{"env/f": "old", "env/envs/theirs": "x"},
			map[string]string{"env/f": "new", "env/envs/theirs": "x", "aside/f": "old", "record": "new"},
		},
		"undo":            {Intent{Restore: kept}, map[string]string{"env/f": "now", kept + "/f": "then"}, map[string]string{"env/f": "then", "aside/f": "now", "record": "new"}},
		"undo into a gap": {Intent{Restore: kept}, map[string]string{kept + "/f": "then"}, map[string]string{"env/f": "then", "record": "new"}},
		"vacate":          {Intent{Vacate: true}, map[string]string{"env/f": "now"}, map[string]string{"aside/f": "now", "record": "new"}},
	} {
		t.Run(name, func(t *testing.T) {
			// The recovery is interrupted at each of its steps too.
			for step, died := 1, true; died; step++ {
				for recoveryStep := 1; recoveryStep <= 5; recoveryStep++ {
					root := t.TempDir()
					write(t, root, c.old)
					journal, intent := filepath.Join(root, "journal"), c.intent
					intent.Target = filepath.Join(root, "env")
					if intent.Restore != "" {
						intent.Restore = filepath.Join(root, intent.Restore)
					}
					died = dieAt(step, journal, func(m Manager) { change(t, m, intent, root) })
					dieAt(recoveryStep, journal, func(m Manager) { _, _ = m.Recover() })
					if _, err := (Manager{Journal: journal}).Recover(); err != nil {
						t.Fatal(err)
					}
					const commitStep = 6
					want := c.old
					if step >= commitStep {
						want = c.new
					}
					if diff := cmp.Diff(want, contents(root)); diff != "" {
						t.Fatalf("killed after step %d, recovery after %d: %s", step, recoveryStep, diff)
					}
				}
			}
		})
	}
}

func change(t *testing.T, m Manager, intent Intent, root string) {
	txn, err := m.Begin(intent)
	if err != nil {
		t.Fatal(err)
	}
	write(t, txn.Scratch(), map[string]string{"unpacked/f": "new"})
	if intent.Restore == "" && !intent.Vacate {
		write(t, intent.Target, map[string]string{"f": "new"})
	}
	if err := txn.Commit(Effects{Write: map[string][]byte{filepath.Join(root, "record"): []byte("new")}}); err != nil {
		t.Fatal(err)
	}
}

func TestRecoverySparesWhatTheUserPutThereSince(t *testing.T) {
	root := t.TempDir()
	m, target := Manager{Journal: filepath.Join(root, "journal")}, filepath.Join(root, "env")
	if _, err := m.Begin(Intent{Operation: "setup", Target: target}); err != nil {
		t.Fatal(err)
	}
	_ = os.RemoveAll(target)
	write(t, root, map[string]string{"env/theirs": "x"})
	note, err := m.Recover()
	if diff := cmp.Diff(map[string]string{"env/theirs": "x"}, contents(root)); diff != "" || err != nil || !strings.Contains(note, "setup was interrupted") {
		t.Error(note, err, diff)
	}
}

func TestASecondInstanceIsToldWhoHoldsTheLock(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	first, err := Acquire(t.Context(), path, "repair of x")
	if err != nil {
		t.Fatal(err)
	}
	defer first.Release()
	want := fmt.Sprintf("process %d has been running the repair of x", os.Getpid())
	if _, err := Acquire(t.Context(), path, "undo"); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v", err)
	}
}

func TestTheLockOutlastsADeadHoldersChildren(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "lock")
	dead, err := Acquire(t.Context(), path, "setup")
	if err != nil {
		t.Fatal(err)
	}
	started := make(chan string, 1)
	go func() {
		run := child.Runner{Hold: dead.File, Log: func(line string) { started <- line }}
		_ = run.Run(context.Background(), child.Command{Path: "/bin/sh", Args: []string{"-c", "echo up; sleep 0.3; touch last-write"}, Dir: dir, Timeout: time.Minute})
	}()
	<-started
	if err := errors.Join(dead.File.Truncate(0), dead.File.Close()); err != nil { // all that death does
		t.Fatal(err)
	}
	next, err := Acquire(t.Context(), path, "recovery")
	if err != nil || !present(filepath.Join(dir, "last-write")) {
		t.Fatalf("the lock was free while a child still ran: %v", err)
	}
	next.Release()
}
