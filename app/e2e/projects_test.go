//go:build long

package e2e

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"metalready/app/engine"
	"metalready/app/job"
	"metalready/installer/build"
	"metalready/installer/lockgen"
	"metalready/installer/resolve"
	"metalready/installer/stack"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/pep508"
	"metalready/probes/project"
	"metalready/probes/pyenv"
	"metalready/probes/sharedtest"
)

// planned is a plan's lock, and the way to the one that follows its builds.
type planned struct {
	*lockfile.Lock
	afterBuilds func(built []lockfile.File) (*resolve.Result, error)
}

// keepingLock lets a test see the lock behind a plan.
type keepingLock struct {
	engine.Resolver
	kept *planned
}

func (k keepingLock) Resolve(ctx context.Context, input resolve.Input) (*resolve.Result, error) {
	result, err := k.Resolver.Resolve(ctx, input)
	if err == nil {
		*k.kept = planned{result.Lock, func(built []lockfile.File) (*resolve.Result, error) {
			input.Built = built
			return k.Resolver.Resolve(ctx, input)
		}}
	}
	return result, err
}

// standInHosts names the made-up index that stands for NVIDIA's in a sample project.
func standInHosts(folder string) []string {
	if filepath.Base(folder) == "dinov2" {
		return []string{"index.example"}
	}
	return nil
}

// planFor plans a project for a recorded Mac, and demands that the plan is true to its lock.
func planFor(t *testing.T, e *engine.Engine, folder, mac string) (lock planned, result *report.Report) {
	real := e.Tools.Resolver
	defer func() { e.Tools.Resolver = real }()
	e.Tools.Resolver = func(ctx context.Context, j *job.Job, s engine.Supply) engine.Resolver {
		if len(s.Project.Sources) > 0 {
			t.Fatalf("%v would be contacted", s.Project.Sources)
		}
		return keepingLock{real(ctx, j, s), &lock}
	}
	options := engine.ProjectOptions{Paths: []string{folder}, SetupOptions: engine.SetupOptions{DryRun: true, From: sharedtest.Path(t, "recordings", mac)}}
	options.MyIndexFor = standInHosts(folder)
	change, err := e.PlanProject(t.Context(), options)
	read, readErr := project.Read(folder)
	must(t, err, readErr)
	lines := change.Report.Plan.Requirements
	for i, line := range read.Lines {
		fate := lines[i]
		has := fate.Version == "" || slices.ContainsFunc(lock.Packages(), func(f lockfile.File) bool { return f.Name == fate.Name && f.Version == fate.Version })
		met := fate.Version == "" || pep508.Meets(fate.Version, line.Specifier)
		if fate.Line != line.Text || fate.Reason == "" || !has || fate.Outcome == report.Kept && !met || fate.Outcome == report.Moved && met {
			t.Errorf("%q is accounted for as %+v", line.Text, fate)
		}
	}
	if slices.ContainsFunc(lock.Packages(), func(f lockfile.File) bool { return strings.HasPrefix(f.Name, "nvidia-c") }) {
		t.Error("it has CUDA")
	}
	t.Logf("%s: %s; %s", mac, report.List(change.Report.Plan.Pins), report.Tally(lines))
	return lock, change.Report
}

func TestAProjectIsPlannedForAMacOnLinux(t *testing.T) {
	u := sharedSetup(t).user
	u.write(t, "paper/requirements.txt", "torch==2.1.0+cu118\ntorchvision==0.15.2\nxformers\nh5py==3.1.0\nnumpy\n")
	lock, result := planFor(t, u.engine(t), u.home+"/paper", "m4-mini")
	var got []string
	for _, line := range result.Plan.Requirements {
		got = append(got, string(line.Outcome)+" "+pyenv.MinorVersion(line.Version))
	}
	if want := []string{"replaced 2.14", "moved 0.29", "dropped ", "moved 3.7", "kept 1.26"}; !slices.Equal(got, want) || !strings.Contains(lock.Find(pyenv.Pip, "torch").File, "arm64") {
		t.Errorf("got %+v", result.Plan.Requirements)
	}
	if steps := strings.Join(result.Plan.Steps, "\n"); strings.Contains(steps, u.home) {
		t.Errorf("another Mac's plan names a folder of this machine:\n%s", steps)
	}
}

// It gives the projects' locks for an M4 the proof of the shipped ones.
func TestRealProjectsGetLocksThatHoldSlowly(t *testing.T) {
	skipUnlessSlow(t)
	resolver, e := realResolver(t)
	tools := lockgen.Tools{
		Micromamba: resolver.Base.Tool, UV: sharedtest.Root() + "/.tools/python/bin/uv", Python: resolver.Base.Python(), Store: resolver.Store, Sources: resolver.Sources,
	}
	builder, pythons := build.Builder{Base: resolver.Base, Store: resolver.Store, Sources: resolver.Sources, Sink: resolver.Sink}, t.TempDir()
	for _, folder := range sharedtest.Samples(t, "projects/*") {
		if filepath.Ext(folder) != "" { // a table about them
			continue
		}
		t.Run(filepath.Base(folder), func(t *testing.T) {
			planFor(t, e, folder, "radeon-imac")
			lock, _ := planFor(t, e, folder, "m4-mini")
			// What comes only as source is pure Python, so the same Python on Linux can build it.
			minor := pyenv.MinorVersion(lock.Version("python"))
			here, err := stack.LoadLock(stack.PythonLockName(minor, "linux-64"))
			must(t, err)
			if here.UV = e.Inspect.Stacks.UVFor("linux-64"); !exists(pythons + "/" + minor) {
				must(t, builder.Fetch(t.Context(), here.Conda), builder.LinkConda(t.Context(), here, pythons+"/"+minor, t.TempDir()))
			}
			// Only a build shows all that a source needs, which may be more source.
			for built := []lockfile.File{}; slices.ContainsFunc(lock.Wheels, func(f lockfile.File) bool { return f.SHA256 == "" }); {
				for _, wheel := range lock.Wheels {
					if wheel.SHA256 == "" {
						file, err := builder.BuildWheel(t.Context(), here, spec.Request{Line: wheel.Name + "==" + wheel.Version}, pyenv.Interpreter(pythons+"/"+minor))
						must(t, err)
						built = append(built, file)
					}
				}
				result, err := lock.afterBuilds(built)
				must(t, err)
				lock.Lock = result.Lock
			}
			proof, err := tools.Verify(t.Context(), lockgen.Spec{DiskBytes: 1e10}, lock.Lock)
			must(t, err)
			t.Log(proof)
		})
	}
}

func TestRealProjectsInstallAndPassSlowly(t *testing.T) {
	skipUnlessSlow(t)
	u := newUser(t)
	own := []string{sharedtest.Path(t, "projects", "keras-course"), sharedtest.Path(t, "projects", "cuda-freeze")}
	for _, folder := range slices.Concat(own, sharedtest.Further("projects/handson-ml3"), sharedtest.Further("projects/dinov2")) {
		name := filepath.Base(folder)
		args := []string{"setup", "--yes", "--name", name, "--project", folder}
		for _, host := range standInHosts(name) {
			args = append(args, "--my-index-for", host)
		}
		result := u.run(t, 0, args...)
		for _, id := range []string{"resnet50", report.ProjectImportsID} {
			if check := checkNamed(t, result, id); check.Status != report.Passed {
				t.Errorf("%s: %+v %+v", name, check, result.Findings)
			}
		}
		u.run(t, 0, "remove", "--yes", name)
	}
}
