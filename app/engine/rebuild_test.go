package engine

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"metalready/app/job"
	"metalready/installer/exported"
	"metalready/installer/pack"
	"metalready/probes/base/plainfile"
	"metalready/probes/base/progress"
	"metalready/probes/base/stored"
	"metalready/probes/machine"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/manifest"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
)

// newMaker has an environment with a package of each kind, and gives its exported lock.
func newMaker(t *testing.T) (w *world, lock string) {
	w = newWork(t)
	w.must(writeAll(w.home, map[string]string{"mylib/setup.py": ""}))
	w.pass(w.add("pandas<3", "sourceonly", w.home+"/mylib"))
	w.pass(w.PlanAdd(t.Context(), AddOptions{Requirements: []string{"ffmpeg"}, Conda: true}))
	return w, w.exported(ExportOptions{Out: w.home + "/out"}).Files[1]
}

func (w *world) exported(options ExportOptions) *report.Report {
	w.t.Helper()
	result, err := w.export(options)
	w.must(err)
	return result
}

func (w *world) rebuild(options RebuildOptions) (*Change, error) {
	return w.PlanRebuild(w.t.Context(), options)
}

func (w *world) stateOf(name string) *manifest.Manifest {
	w.t.Helper()
	sealed, err := manifest.Read(filepath.Join(w.base(), "envs", name, manifest.OwnCopy))
	w.must(err)
	return sealed
}

// withoutBuilds forgets which wheels were built here.
func withoutBuilds(lock *lockfile.Lock) *lockfile.Lock {
	lock = lock.Clone()
	for i := range lock.Wheels {
		lock.Wheels[i].Built = false
	}
	return lock
}

func TestALockIsRebuiltWithoutTheResolver(t *testing.T) {
	maker, lock := newMaker(t)
	maker.Tools.Resolver = nil
	maker.pass(maker.rebuild(RebuildOptions{Lock: lock, SetupOptions: SetupOptions{Name: "copy"}}))
	if was, is := maker.stateOf("work"), maker.stateOf("copy"); !is.Guard || !gocmp.Equal(withoutBuilds(was.Lock), withoutBuilds(is.Lock)) {
		t.Errorf("got %+v", is.Lock)
	}
	maker.says([]string{maker.pass(maker.rebuild(RebuildOptions{Lock: lock})).Plan.Title}, "work is already set up")

	w := newWorld(t)
	w.Tools.Resolver = nil
	change, err := w.rebuild(RebuildOptions{Lock: filepath.Dir(lock)})
	w.must(err)
	if w.says(change.Report.Plan.Steps, "Build from source, once, and keep the wheel for Repair: sourceonly==1.0"); w.built.Load() != 0 {
		t.Error("it built before consent")
	}
	w.says([]string{w.expect(w.do(change, nil), report.Warn, report.LinesLeftOut).Findings[0].Evidence}, "mylib")
	w.has("ffmpeg 7.1 asked", "pandas 2.3.0 asked", "pytz 2025.1 needed", "sourceonly 1.0 asked")
	if got := fmt.Sprint(w.stateOf("work").Spec.Asked); got != "[pandas<3 sourceonly ffmpeg]" {
		t.Errorf("it asks for %s", got)
	}
}

func TestAnEarlierReleasesExportIsRebuilt(t *testing.T) {
	maker := newWork(t)
	maker.pass(maker.add("pandas<3"))
	lock, w := maker.stateOf("work").Lock, newWorld(t)
	lock.Added = []string{"pandas<3"}
	options := RebuildOptions{Lock: w.home + "/old.json", SetupOptions: SetupOptions{Name: "work"}}
	w.must(stored.Write(options.Lock, lock))
	w.pass(w.rebuild(options))
	if diff := gocmp.Diff(maker.stateOf("work").Spec, w.stateOf("work").Spec); diff != "" {
		t.Error(diff)
	}
	w.pass(w.add("humanize"))
	w.fails(report.NameInUse)(w.rebuild(options))
}

func TestAnExportTellsOfDrift(t *testing.T) {
	w := newWork(t)
	options := ExportOptions{Out: w.home + "/out", Replace: true}
	w.expect(w.exported(options), report.Pass)
	w.pip("humanize", "4.9.0")
	w.says([]string{w.expect(w.exported(options), report.Warn, report.LockDrift).Findings[0].Evidence}, "humanize 4.9.0")
	w.write(site+"/numpy/__init__.py", "numpy2.0.X") // of the same size
	w.says([]string{w.expect(w.exported(options), report.Warn, report.LockDrift).Findings[0].Evidence}, "numpy/__init__.py")
}

func TestALoginIsNeverStored(t *testing.T) {
	w, secret := newWork(t), "open"+"sesame"
	result := w.pass(w.add("git+https://ann:" + secret + "@host.test/lib"))
	w.exported(ExportOptions{Out: w.home + "/out"})
	w.must(filepath.WalkDir(w.home, func(path string, _ os.DirEntry, err error) error {
		if data, _ := os.ReadFile(path); strings.Contains(string(data)+fmt.Sprint(result.Summary, result.Plan), secret) {
			t.Errorf("%s or the report has it", path)
		}
		return err
	}))
}

// smallPack has real contents for a world's lock, and a wheel from a folder. It lacks Miniforge.
func smallPack(maker *world) (path string, data []byte) {
	sealed, store := maker.stateOf("work"), maker.Inspect.Store()
	env := exported.Of("work", sealed, sealed.Lock)
	for _, files := range [][]lockfile.File{env.Conda, env.Wheels} {
		for i, file := range files {
			if content := file.Name + file.Version + file.Build; !file.Built {
				files[i].Size = int64(len(content))
				maker.must(stored.WriteBytes(store.Path(fmt.Sprintf("%x", sha256.Sum256([]byte(content)))), []byte(content)))
			}
		}
	}
	var whole bytes.Buffer
	path = maker.home + "/course.metalpack"
	maker.must(pack.Write(maker.t.Context(), &whole, env, env.Packages(), store, progress.Discard), os.WriteFile(path, whole.Bytes(), 0o644))
	return path, whole.Bytes()
}

func TestAPackBringsWhatWasBuilt(t *testing.T) {
	maker, _ := newMaker(t)
	path, _ := smallPack(maker)
	w := newWorld(t)
	plan := w.pass(w.rebuild(RebuildOptions{Pack: path})).Plan
	w.says(plan.Warnings, "may need the network")
	w.has("ffmpeg 7.1 asked", "mylib 1.0 asked", "pandas 2.3.0 asked", "pytz 2025.1 needed", "sourceonly 1.0 asked")
	w.must(os.Remove(path), os.RemoveAll(w.prefix))
	if w.pass(w.repair()); w.built.Load() != 0 || strings.Contains(fmt.Sprint(plan.Steps), "Build") {
		t.Errorf("it built something: %q", plan.Steps)
	}
}

func TestABadPackLeavesNothingBehind(t *testing.T) {
	maker, _ := newMaker(t)
	path, whole := smallPack(maker)
	w := newWorld(t)
	replace := func(old, new string) []byte { return bytes.Replace(whole, []byte(old), []byte(new), 1) }
	for _, c := range []struct {
		data []byte
		want string
	}{
		{whole[:100], "cut short"}, {whole[:len(whole)/2], "cut short"}, {whole[:len(whole)-1024], "cut short"},
		{replace("pytz2025.1", "pytz2025.2"), "pytz-2025.1.whl was altered"},
		{replace("pandas\\u003c3", "pandas\\u003c4"), "list of packages was altered"},
		{[]byte("PK\x03\x04"), "not a pack"},
	} {
		w.must(os.WriteFile(path, c.data, 0o644))
		w.says([]string{w.fails(report.WrongUsage)(w.rebuild(RebuildOptions{Pack: path})).Evidence}, c.want)
		if left, _ := os.ReadDir(w.Inspect.State.Store()); len(left) > 0 || plainfile.Present(w.prefix) {
			t.Fatalf("%s left %v", c.want, left)
		}
	}
	w.must(os.WriteFile(path, whole, 0o644))
	w.Inspect.Machine = func() machine.Machine { return machine.OfPlatform(machine.AppleSiliconMac) }
	w.fails(report.MachineUnsupported)(w.rebuild(RebuildOptions{Pack: path}))
}

// unfetchable is a linker on a machine whose network is down.
type unfetchable struct{ Linker }

func (unfetchable) Fetch(context.Context, []lockfile.File) error { return os.ErrDeadlineExceeded }

func TestAPackReplacesNothingUnaskedOrInPart(t *testing.T) {
	w := newWork(t)
	path := w.home + "/out/course.metalpack"
	w.must(stored.WriteBytes(path, []byte("mine")))
	for _, linker := range []Linker{unfetchable{}, w} { // the second leaves the store empty, so writing fails half-way
		w.Tools.Linker = func(context.Context, *job.Job, Supply) Linker { return linker }
		for _, replace := range []bool{false, true} {
			_, err := w.export(ExportOptions{Pack: path, Replace: replace})
			left, _ := os.ReadDir(w.home + "/out")
			if data, _ := os.ReadFile(path); err == nil || string(data) != "mine" || len(left) != 1 || isProblem(err, report.WrongUsage) == replace {
				t.Errorf("got %v, %q and %v", err, data, left)
			}
		}
	}
}

func TestOnlyAWheelThatRunsAnywhereServesAnotherMachine(t *testing.T) {
	env := &exported.Env{Spec: &spec.Spec{}}
	env.Wheels = []lockfile.File{{Name: "pure", Version: "1", File: "pure-1-py3-none-any.whl"}, {Name: "c", Version: "1", File: "c-1-cp312-cp312-linux_x86_64.whl"}}
	for line, want := range map[string]bool{"pure==1": true, "pure==2": false, "c==1": false, "other==1": false} {
		request, _, _ := spec.ParsePip(line, "", false)
		if _, err := (reusing{env: env, holds: func(string) bool { return true }}).BuildWheel(t.Context(), nil, request, ""); (err == nil) != want {
			t.Errorf("%s gave %v", line, err)
		}
	}
}

func TestALockOfAnotherPlatformIsResolvedAndShowsTheDifferences(t *testing.T) {
	_, path := newMaker(t)
	env, err := exported.Read(path)
	w := newCourse(t, "")
	w.must(err)
	env.Stack, env.Platform, env.Find("pip", "pytz").Version = "tensorflow-metal", machine.AppleSiliconMac, "2020.1"
	w.must(stored.Write(path, env))
	change, err := w.rebuild(RebuildOptions{Lock: path})
	w.must(err)
	w.says([]string{change.Report.Plan.Why}, "It is for Apple silicon")
	w.says(differences(change.Report.Plan), "pytz==2020.1 → pytz 2025.1")
	w.expect(w.do(change, nil), report.Warn, report.LinesLeftOut)
	if got := w.stateOf("work").Spec; got.Project != nil || !strings.Contains(fmt.Sprint(got.Asked), "pandas<3") {
		t.Errorf("its spec is %+v", got)
	}
}
