package build

import (
	"context"
	"errors"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"metalready/installer/store"
	"metalready/installer/wheels"
	"metalready/probes/base/progress"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/manifest"
	"metalready/probes/pyenv"
	"metalready/probes/sharedtest/nettest"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// workshop has the real uv, a store with the wheels a and b, and an empty environment.
type workshop struct {
	uv     wheels.UV
	store  store.Store
	lock   *lockfile.Lock
	prefix string
}

func newWorkshop(t *testing.T) workshop {
	w := workshop{
		uv: wheels.UV{Path: nettest.Tool(t, "python/bin/uv"), Scratch: t.TempDir()}, store: store.Store{Dir: t.TempDir()},
		lock: &lockfile.Lock{}, prefix: filepath.Join(t.TempDir(), "env"),
	}
	must(t, exec.Command(nettest.Tool(t, "python/bin/python"), "-m", "venv", "--without-pip", w.prefix).Run())
	for _, name := range []string{"a", "b"} {
		info := name + "-1.dist-info/"
		content, err := wheels.Pack(info, map[string][]byte{
			name + ".py":              []byte("def main(): pass\n"),
			info + "METADATA":         []byte("Metadata-Version: 2.1\nName: " + name + "\nVersion: 1\n"),
			info + "WHEEL":            []byte("Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"),
			info + "entry_points.txt": []byte("[console_scripts]\n" + name + " = " + name + ":main\n"),
		})
		file := lockfile.File{Name: name, Version: "1", File: name + "-1-py3-none-any.whl"}
		path := filepath.Join(t.TempDir(), file.File)
		must(t, err, os.WriteFile(path, content, 0o644))
		file.SHA256, file.Size, err = w.store.Put(path)
		must(t, err)
		w.lock.Wheels = append(w.lock.Wheels, file)
	}
	return w
}

func TestOnlyAnUndamagedPackageIsBorrowed(t *testing.T) {
	w := newWorkshop(t)
	must(t, w.uv.Install(t.Context(), w.store, w.lock.Wheels, w.prefix, w.prefix))
	time.Sleep(50 * time.Millisecond) // so that the seal may go by the files' times
	env := pyenv.Read(w.prefix)
	sealed, err := manifest.Seal(t.Context(), w.prefix, env.Packages)
	must(t, err, os.WriteFile(filepath.Join(w.prefix, env.SitePackages, "b.py"), []byte("def main(): fail\n"), 0o644))

	donor := Donor{Folder: w.prefix, Prefix: w.prefix, Manifest: &manifest.Manifest{Lock: w.lock, Packages: sealed}}
	builder := Builder{Sink: progress.Discard, Donors: func([]lockfile.File) iter.Seq[Donor] { return slices.Values([]Donor{donor}) }}
	stage := filepath.Join(t.TempDir(), "stage")
	rest, err := builder.borrow(t.Context(), w.lock, w.lock.Wheels, "/other/env", stage)
	script, _ := os.ReadFile(stage + "/bin/a")
	if err != nil || len(rest) != 1 || rest[0].Name != "b" || !strings.Contains(string(script), "/other/env/bin/python") {
		t.Fatalf("left: %v, %v; the script is %s", rest, err, script)
	}
	copied := pyenv.Read(stage).Packages
	if damage, _ := pyenv.Verify(t.Context(), stage, copied, true); len(copied) != 1 || damage != nil {
		t.Errorf("it copied %v, with %v", copied, damage)
	}
}

func TestWheelsAreInstalledAsTheyArriveIfTheirHashesHold(t *testing.T) {
	for _, isSound := range []bool{true, false} {
		w := newWorkshop(t)
		path := w.store.Path(w.lock.Wheels[1].SHA256)
		content, err := os.ReadFile(path)
		if !isSound {
			content[10] ^= 1 // the time of a member, which nothing but the hash covers
		}
		must(t, err, os.Remove(path), os.WriteFile(path+".part", content[:100], 0o644))
		ctx, stop := context.WithTimeout(t.Context(), time.Minute)
		done := make(chan error)
		go func() { done <- w.uv.InstallArriving(ctx, w.store, w.lock.Wheels, w.prefix) }()
		time.Sleep(300 * time.Millisecond)
		part, err := os.OpenFile(path+".part", os.O_WRONLY|os.O_APPEND, 0)
		must(t, err)
		_, err = part.Write(content[100:])
		must(t, err, part.Close())

		err = <-done
		stop()
		installed := pyenv.Read(w.prefix).Packages
		if isSound && (err != nil || len(installed) != 2 || installed[1].Direct) || !isSound && (err == nil || len(installed) > 0) {
			t.Errorf("sound: %v; it installed %v, %v", isSound, installed, err)
		}
	}
}
