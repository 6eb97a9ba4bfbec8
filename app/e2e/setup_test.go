//go:build long

package e2e

import (
	"bufio"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"metalready/app/engine"
	"metalready/app/inspect"
	"metalready/probes/base/progress"
	"metalready/probes/model/report"
	"metalready/probes/sharedtest"
)

func TestSetupInAnEmptyHomeTrains(t *testing.T) {
	i := sharedSetup(t)
	trained := checkNamed(t, i.setup, "resnet50")
	if i.setup.Verdict != report.Pass || trained.Device != "CPU" || trained.Losses[0] < 4 || slices.Min(trained.Losses) > 0.5 {
		t.Errorf("got %s, %+v", i.setup.Verdict, trained)
	}
	conda := i.home + "/miniforge3/bin/conda"
	if list := i.exec(t, conda, "env", "list"); !strings.Contains(list, i.prefix) {
		t.Errorf("conda lists only %s", list)
	}
	if list := i.exec(t, conda, "list", "-n", "tensorflow-cpu", "^python$"); !strings.Contains(list, "conda-forge") || strings.Contains(list, "file:") {
		t.Errorf("conda does not see an ordinary package: %s", list)
	}
	script := `. ~/miniforge3/etc/profile.d/conda.sh && conda activate tensorflow-cpu && command -v python && python -m pip check`
	if out := i.exec(t, "/bin/bash", "-c", script); !strings.HasPrefix(out, i.python) {
		t.Errorf("activation gave %s", out)
	}
	if !exists(i.prefix+"/.metalready/lock.json") || exists(i.home+"/leak") || exists(i.home+"/.bashrc") {
		t.Error("the lock is missing, or something outside the environment was written")
	}
}

func TestSetupAgainDownloadsNothing(t *testing.T) {
	i := sharedSetup(t)
	before, _ := os.Stat(i.python)
	again := i.offline().run(t, 0, "setup", "--yes", "--no-check")
	if after, _ := os.Stat(i.python); again.Plan.DownloadBytes != 0 || !os.SameFile(before, after) {
		t.Errorf("got %+v", again.Plan)
	}
}

func TestSetupTakesBackAnEnvironmentWhoseRecordIsDamaged(t *testing.T) {
	i := sharedSetup(t)
	i.write(t, ".metalready/envs/tensorflow-cpu.json", "{")
	if id := i.run(t, 3, "doctor").Findings[0].ID; id != "record-corrupt" {
		t.Errorf("got %s", id)
	}
	i.offline().run(t, 0, "setup", "--yes", "--no-check")
	i.run(t, 0, "doctor")
}

func TestCrashesAndHangsAreNamed(t *testing.T) {
	i := sharedSetup(t)
	i.inject(t, "crash_while_building")
	if got := i.run(t, 1, "check").Summary; !strings.Contains(got, "SIGSEGV") || !strings.Contains(got, "building ResNet50") {
		t.Errorf("got %q", got)
	}
	i.inject(t, "hang_while_building")
	if got := i.with("METALREADY_HANG_SECONDS=12").run(t, 1, "check"); got.Findings[0].ID != "python-hung" {
		t.Errorf("got %q", got.Summary)
	}
	if left := processesOf(i.prefix); left != nil {
		t.Errorf("still running: %q", left)
	}
}

func TestNoNetworkLeavesNothing(t *testing.T) {
	u := newUser(t)
	result := u.offline().run(t, 3, "setup", "--yes")
	if result.Findings[0].ID != "proxy-unreachable" || exists(u.home+"/miniforge3") {
		t.Errorf("got %+v", result.Findings)
	}
}

func TestCancelLeavesNoEnvironmentAndKeepsDownloads(t *testing.T) {
	i := sharedSetup(t)
	cmd := i.metalready("setup", "--yes", "--name", "cancelled")
	stderr, err := cmd.StderrPipe()
	must(t, err, cmd.Start())
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if strings.Contains(lines.Text(), "→ Install the packages") {
			must(t, cmd.Process.Signal(os.Interrupt))
		}
	}
	_ = cmd.Wait()
	path := filepath.Dir(i.prefix) + "/cancelled"
	if cmd.ProcessState.ExitCode() != 130 || exists(path) || processesOf(path) != nil {
		t.Errorf("%s; the folder exists: %v; running: %q", cmd.ProcessState, exists(path), processesOf(path))
	}
	if plan := i.run(t, 0, "setup", "--dry-run", "--name", "cancelled").Plan; plan.DownloadBytes != 0 {
		t.Errorf("a retry would download %d bytes", plan.DownloadBytes)
	}
}

func serveFile(t *testing.T, path string) (url, sum string, size int64) {
	data, err := os.ReadFile(path)
	must(t, err)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, path) }))
	t.Cleanup(server.Close)
	return server.URL, fmt.Sprintf("%x", sha256.Sum256(data)), int64(len(data))
}

// Most Macs take this way. The installer is built by the tool that builds the official
// one, but without mamba, so that conda's own linking is tested too.
func TestTheInstallerScriptAndConda(t *testing.T) {
	i := sharedSetup(t)
	u := i.neighbour(t).with("PATH=/usr/bin:/bin")
	builder, tools := newUser(t), filepath.Join(sharedtest.Root(), ".tools", "conda")
	builder.write(t, "construct.yaml", "name: Miniforge3\nversion: '1'\ninstaller_filename: m.sh\nwrite_condarc: true\nkeep_pkgs: true\nchannels:\n- conda-forge\nspecs:\n- python=3.13\n- conda=26.1\n- pip\n")
	builder.exec(t, tools+"/bin/constructor", "--conda-exe", tools+"/standalone_conda/conda.exe", ".")
	url, sum, _ := serveFile(t, builder.home+"/m.sh")

	e := u.engine(t)
	setUp := func() (*report.Report, error) {
		change, err := e.PlanSetup(t.Context(), engine.SetupOptions{NoCheck: true})
		must(t, err)
		return e.Apply(t.Context(), change, progress.Discard)
	}
	e.Release.URL = url
	if result, err := setUp(); err == nil || result.Findings[0].ID != "download-corrupt" || exists(u.home+"/miniforge3") {
		t.Fatalf("an installer with another hash gave %+v", result)
	}
	e.Release.SHA256["linux-64"] = sum
	result, err := setUp()
	must(t, err)
	if got := u.exec(t, result.Env.Path+"/bin/python", "-c", "import numpy; print(numpy.__version__)"); got != "2.0.2" {
		t.Errorf("got NumPy %s", got)
	}
	if list := u.exec(t, u.home+"/miniforge3/bin/conda", "env", "list"); !strings.Contains(list, u.home+"/miniforge3/envs/tensorflow-cpu") {
		t.Errorf("conda lists only %s", list)
	}
	if named := u.run(t, 0, "remove", "--all", "--dry-run").Plan.Deletes; named != nil {
		t.Errorf("what the installer wrote passes for the user's: %v", named)
	}
	must(t, os.RemoveAll(builder.home))
}

const smallCIFAR = `
import io, pickle, tarfile, numpy as np
labels = [n % 4 for n in range(150)]
data = np.random.default_rng(0).integers(0, 256, (4, 3072), dtype=np.uint8)[labels]
train = pickle.dumps({b"data": data, b"fine_labels": labels})
with tarfile.open("cifar.tar.gz", "w:gz") as tar:
    member = tarfile.TarInfo("cifar-100-python/train")
    member.size = len(train)
    tar.addfile(member, io.BytesIO(train))
`

func TestTheWholeSampleDownloadsAndLoadsItsData(t *testing.T) {
	i := sharedSetup(t)
	i.exec(t, i.python, "-c", smallCIFAR)
	i.inject(t, "small_model")
	e := i.engine(t)
	e.Inspect.Dataset.URL, e.Inspect.Dataset.SHA256, e.Inspect.Dataset.Size = serveFile(t, i.home+"/cifar.tar.gz")
	var steps []progress.Training
	result, err := e.Check(t.Context(), inspect.CheckOptions{Full: true}, func(event progress.Event) {
		if step, ok := event.(progress.Training); ok {
			steps = append(steps, step)
		}
	})
	must(t, err)
	if result.Verdict != report.Pass || len(steps) != 5*3 || steps[2].Left <= 0 || steps[14].Left != 0 {
		t.Errorf("%s after steps %+v", result.Summary, steps)
	}
}

func TestASecondEnvironmentCopiesOnlySoundPackages(t *testing.T) {
	first := sharedSetup(t)
	flipAByte(t, first.site+"/six.py")
	defer flipAByte(t, first.site+"/six.py")
	second := first.installed(first.offline().run(t, 0, "setup", "--yes", "--no-check", "--name", "second"), "3.12")
	defer first.run(t, 0, "remove", "--yes", "second")
	if log, _ := os.ReadFile(second.setup.Log); !strings.Contains(string(log), "Copied") || !strings.Contains(string(log), "Installed 1 package") {
		t.Errorf("all but six should have been copied: %s", log)
	}
	if script, _ := os.ReadFile(second.prefix + "/bin/tensorboard"); !strings.Contains(string(script), second.python) {
		t.Errorf("a command runs another Python: %s", script)
	}
	// A stranger has no manifest, and goes by the packages' own records.
	for _, who := range []user{first.user, newUser(t)} {
		if findings := who.run(t, 0, "doctor", "--deep", "--env", second.prefix).Findings; len(findings) > 0 {
			t.Errorf("got %+v", findings)
		}
	}
}
