//go:build long

// Package e2e runs the real program with the real Miniforge and frameworks, in empty
// home folders. Its tests need the build tag long.
package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"metalready/app/cli"
	"metalready/app/e2e/rehearsal"
	"metalready/app/engine"
	"metalready/installer/tree"
	"metalready/probes/base/child"
	"metalready/probes/base/system"
	"metalready/probes/model/report"
	"metalready/probes/sharedtest"
)

// asProgram makes the test binary the command line.
const asProgram = "METALREADY_TEST_AS_PROGRAM"

var root string // holds every home of this run

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		os.Exit(cli.Main(rehearsal.NewEngine))
	}
	if runtime.GOOS != "linux" {
		fmt.Println("skipped: the real installs run on Linux")
		return
	}
	os.Setenv("PATH", filepath.Join(sharedtest.Root(), ".tools/python/bin")+":"+os.Getenv("PATH")) // uv, for rehearsed locks
	var err error
	if root, err = os.MkdirTemp("", "e2e"); err != nil {
		panic(err)
	}
	sharedtest.ResetSignalsForChildren()
	status := m.Run()
	_ = tree.Remove(root)
	os.Exit(status)
}

func must(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// user is someone with a home folder, and the variables that their programs start with.
type user struct {
	home string
	env  []string
}

// newUser has only the network settings, and micromamba on a bare PATH.
func newUser(t testing.TB) user {
	t.Helper()
	home, err := os.MkdirTemp(root, "home")
	micromamba, lookErr := exec.LookPath("micromamba")
	bin := filepath.Join(home, "bin")
	must(t, err, lookErr, os.Mkdir(bin, 0o755), os.Symlink(micromamba, filepath.Join(bin, "micromamba")))
	env := slices.DeleteFunc(child.Environ(system.Linux), func(entry string) bool {
		return strings.HasPrefix(entry, "LANG=") || strings.HasPrefix(entry, "PYTHON") || strings.HasPrefix(entry, "XDG_")
	})
	if bundle := os.Getenv("SSL_CERT_FILE"); bundle != "" { // mamba does not read that variable
		env = append(env, "MAMBA_SSL_VERIFY="+bundle, "CONDA_SSL_VERIFY="+bundle)
	}
	return user{home, append(env, "HOME="+home, "PATH="+child.SystemPath+":"+bin)}
}

func (u user) with(env ...string) user { return user{u.home, slices.Concat(u.env, env)} }

// offline sends every request to a port on which nothing listens.
func (u user) offline() user {
	const nowhere = "http://127.0.0.1:1"
	return u.with("HTTPS_PROXY="+nowhere, "HTTP_PROXY="+nowhere, "https_proxy="+nowhere, "http_proxy="+nowhere, "NO_PROXY=", "no_proxy=")
}

// command starts a program with Finder's limit of 256 open files.
func (u user) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command("/bin/sh", append([]string{"-c", `ulimit -Sn 256; exec "$0" "$@"`, program}, args...)...)
	cmd.Env, cmd.Dir = u.env, u.home
	return cmd
}

func (u user) metalready(args ...string) *exec.Cmd {
	self, _ := os.Executable()
	return u.with(asProgram+"=1").command(self, append([]string{"--json"}, args...)...)
}

// run runs the command line and demands an exit status.
func (u user) run(t testing.TB, status int, args ...string) *report.Report {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := u.metalready(args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	_ = cmd.Run()
	var result report.Report
	if err := json.Unmarshal(stdout.Bytes(), &result); err != nil || cmd.ProcessState.ExitCode() != status {
		result.Plan = nil
		shown, _ := json.MarshalIndent(result, "", " ")
		t.Fatalf("metalready %s: %s, want %d (%v)\n%s\n%s", args, cmd.ProcessState, status, err, shown, &stderr)
	}
	return &result
}

// exec runs another program, which must succeed.
func (u user) exec(t testing.TB, program string, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := u.command(program, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s\n%s", program, args, err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}

// engine is for tests that must set what no flag does.
func (u user) engine(t testing.TB) *engine.Engine {
	for _, entry := range append([]string{"METALREADY_HOME=", "CONDA_EXE=", "XDG_DATA_HOME="}, u.env...) {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
	e, err := engine.New()
	must(t, err)
	return e
}

func (u user) write(t testing.TB, path, content string) {
	t.Helper()
	if !filepath.IsAbs(path) {
		path = filepath.Join(u.home, path)
	}
	must(t, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644))
}

// installed is the one real setup that most tests share. They leave it healthy.
type installed struct {
	user
	prefix, site, python string
	setup                *report.Report
}

var shared struct {
	sync.Once
	installed
}

func sharedSetup(t testing.TB) installed {
	t.Helper()
	shared.Do(func() {
		u := newUser(t)
		// Settings that must not leak in.
		u.write(t, ".condarc", "channels: [no-such-channel]\ncreate_default_packages: [no-such-package]\nalways_softlink: true\n")
		u.write(t, ".config/pip/pip.conf", "[install]\ntarget = "+u.home+"/leak\n")
		u.write(t, "poison/numpy.py", "raise SystemExit('PYTHONPATH leaked')")
		setup := u.with("PYTHONPATH="+u.home+"/poison").run(t, 0, "setup", "--yes")
		must(t, os.Remove(u.home+"/.condarc"), os.Remove(u.home+"/.config/pip/pip.conf"))
		shared.installed = u.installed(setup, "3.12")
	})
	if shared.setup == nil {
		t.Fatal("the shared setup failed")
	}
	return shared.installed
}

func (u user) installed(setup *report.Report, python string) installed {
	prefix := setup.Env.Path
	return installed{u, prefix, prefix + "/lib/python" + python + "/site-packages", prefix + "/bin/python", setup}
}

// inject makes the environment's Python run a fault from testdata/faults.py.
func (i installed) inject(t testing.TB, fault string) {
	t.Helper()
	source, err := os.ReadFile("testdata/faults.py")
	must(t, err)
	path := i.site + "/sitecustomize.py"
	i.write(t, path, fmt.Sprintf("%s\n\ninstall(%s)\n", source, fault))
	t.Cleanup(func() { _ = os.Remove(path) })
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func findingIDs(findings []report.Finding) (ids []string) {
	for _, finding := range findings {
		ids = append(ids, finding.ID)
	}
	return ids
}

func checkNamed(t testing.TB, result *report.Report, id string) report.Check {
	t.Helper()
	at := slices.IndexFunc(result.Checks, func(c report.Check) bool { return c.ID == id })
	if at < 0 {
		t.Fatalf("no check %s in %+v", id, result.Checks)
	}
	return result.Checks[at]
}

// processesOf lists the live processes whose command line names a path.
func processesOf(path string) (found []string) {
	lines, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, file := range lines {
		if line, _ := os.ReadFile(file); bytes.Contains(line, []byte(path)) {
			found = append(found, strings.ReplaceAll(string(line), "\x00", " "))
		}
	}
	return found
}

// neighbour is a new user whose store already holds this one's downloads.
func (u user) neighbour(t testing.TB) user {
	other := newUser(t)
	t.Cleanup(func() { _ = tree.Remove(other.home) })
	other.exec(t, "mkdir", ".metalready")
	other.exec(t, "cp", "-al", u.home+"/.metalready/store", ".metalready/")
	return other
}
