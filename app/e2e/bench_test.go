//go:build long

package e2e

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"metalready/installer/stack"
	"metalready/probes/sharedtest"
)

// Each benchmark measures all of its sides in turn, and reports ratios of their medians.
type sides map[string][]float64

func (s sides) time(name string, work func()) {
	began := time.Now()
	work()
	s[name] = append(s[name], time.Since(began).Seconds())
}

func (s sides) median(name string) float64 {
	return slices.Sorted(slices.Values(s[name]))[len(s[name])/2]
}

func (s sides) report(b *testing.B, over, under string) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(s.median(over)/s.median(under), over+"/"+under)
	b.Logf("%s: %.2f, %s: %.2f", over, s[over], under, s[under])
}

const benchRounds = 3

// byHand installs the same packages as the Linux TensorFlow stack, with the field's tools.
type byHand struct {
	user
	prefix        string
	conda, wheels []string
}

func newByHand(b *testing.B, u user) byHand {
	lock, err := stack.LoadLock("tensorflow-cpu.linux-64.json")
	must(b, err)
	h := byHand{user: u.with("CONDA_PKGS_DIRS="+u.home+"/.cache/pkgs", "UV_NATIVE_TLS=true"), prefix: u.home + "/by-hand"}
	for _, file := range lock.Conda {
		h.conda = append(h.conda, file.Name+"="+file.Version+"="+file.Build)
	}
	for _, file := range lock.Wheels {
		h.wheels = append(h.wheels, file.Name+"=="+file.Version)
	}
	return h
}

func (h byHand) create(b *testing.B, tool string, more ...string) {
	h.exec(b, h.home+"/miniforge3/bin/"+tool, slices.Concat([]string{"create", "--yes", "--quiet", "--prefix", h.prefix}, more, h.conda)...)
}

func (h byHand) condaThenPip(b *testing.B) {
	h.create(b, "conda")
	h.exec(b, h.prefix+"/bin/python", append([]string{"-m", "pip", "install", "--quiet", "--no-compile"}, h.wheels...)...)
}

func (h byHand) mambaThenUV(b *testing.B) {
	h.create(b, "mamba", "--no-pyc")
	h.exec(b, filepath.Join(sharedtest.Root(), ".tools/python/bin/uv"), append([]string{"pip", "install", "--quiet", "--python", h.prefix}, h.wheels...)...)
}

func BenchmarkSetupAndRepair(b *testing.B) {
	u := newUser(b)
	setup := func(who user, name string) installed {
		return who.installed(who.run(b, 0, "setup", "--yes", "--no-check", "--name", name), "3.12")
	}
	setup(u, "first") // brings Miniforge
	hand, s := newByHand(b, u), sides{}
	// Writing back one side's files must not fall into the next side's time.
	forget := func(paths ...string) {
		u.exec(b, "rm", append([]string{"-rf", hand.prefix}, paths...)...)
		u.exec(b, "sync")
	}
	for range benchRounds {
		u.run(b, 0, "remove", "--yes", "first")
		forget(".metalready/store", ".cache")
		s.time("mamba+uv", func() { hand.mambaThenUV(b) })
		forget(".cache")
		s.time("conda+pip", func() { hand.condaThenPip(b) })
		u.exec(b, "sync")
		s.time("delete", func() { must(b, os.RemoveAll(hand.prefix)) })
		s.time("conda+pip-warm", func() { hand.condaThenPip(b) })
		s["recreate"] = append(s["recreate"], s["delete"][len(s["delete"])-1]+s["conda+pip-warm"][len(s["delete"])-1])
		forget()
		s.time("setup", func() { setup(u, "first") })
		forget()
		var second installed
		s.time("setup-warm", func() { second = setup(u.offline(), "second") })
		second.exec(b, second.python, "-c", "import tensorflow") // as any environment in use has been
		flipAByte(b, second.site+"/six.py")
		forget()
		s.time("repair", func() { u.offline().run(b, 0, "repair", "--yes", "--no-check") })
		u.run(b, 0, "remove", "--yes", "second")
	}
	s.report(b, "conda+pip", "setup")
	s.report(b, "mamba+uv", "setup")
	s.report(b, "conda+pip-warm", "setup-warm")
	s.report(b, "recreate", "repair")
}

// pip keeps no cache, as MetalReady's store lacks the package. Disk is counted in blocks.
func BenchmarkAdd(b *testing.B) {
	u, s := newUser(b), sides{}
	i := u.installed(u.run(b, 0, "setup", "--yes", "--no-check"), "3.12")
	used := func(paths ...string) float64 {
		lines := strings.Split(u.exec(b, "du", append([]string{"-skc"}, paths...)...), "\n")
		kilobytes, err := strconv.ParseFloat(strings.Fields(lines[len(lines)-1])[0], 64)
		must(b, err)
		return kilobytes / 1024
	}
	s["environment-MB"] = []float64{used(i.prefix)}
	before := used("miniforge3", ".metalready")
	for _, name := range strings.Fields("humanize tqdm tabulate toolz cachetools more-itertools inflection cloudpickle iniconfig pyparsing") {
		u.exec(b, "sync")
		s.time("pip", func() { i.pip(b, "install", "--no-cache-dir", name) })
		i.pip(b, "uninstall", "--yes", name)
		u.exec(b, "sync")
		s.time("add", func() { u.run(b, 0, "add", "--yes", name) })
	}
	s["ten-additions-MB"] = []float64{used("miniforge3", ".metalready") - before}
	s.report(b, "add", "pip")
	s.report(b, "ten-additions-MB", "environment-MB")
}

// The whole sample is extrapolated from the quick check's steady step time.
func BenchmarkQuickCheck(b *testing.B) {
	u, s := newUser(b), sides{}
	i := u.installed(u.run(b, 0, "setup", "--yes", "--no-check"), "3.12")
	i.exec(b, i.python, "-c", "import keras, tensorflow") // bytecode, as after the first check
	for range benchRounds {
		s.time("quick-check", func() {
			const images = 5 * 50_000
			s["whole-sample"] = append(s["whole-sample"], images/checkNamed(b, u.run(b, 0, "check"), "resnet50").ImagesPerSecond)
		})
	}
	s.report(b, "whole-sample", "quick-check")
}

// With conda-forge's TensorFlow, so that both tools see every file.
func BenchmarkDoctor(b *testing.B) {
	u, s := newUser(b), sides{}
	prefix, base := u.home+"/env", u.home+"/base"
	u.exec(b, "micromamba", "create", "--yes", "--quiet", "--prefix", base, "--channel", "conda-forge", "conda=26.1")
	u.exec(b, "micromamba", "create", "--yes", "--quiet", "--no-pyc", "--prefix", prefix, "--channel", "conda-forge", "python=3.12", "tensorflow=2.19")
	for range 5 {
		s.time("conda-doctor", func() {
			u.exec(b, base+"/bin/conda", "doctor", "--prefix", prefix, "altered-files", "missing-files", "consistency")
		})
		s.time("doctor", func() { u.run(b, 0, "doctor", "--env", prefix) })
		s.time("doctor-deep", func() {
			if findings := u.run(b, 0, "doctor", "--deep", "--env", prefix).Findings; len(findings) > 0 {
				b.Errorf("a healthy environment got %+v", findings)
			}
		})
	}
	s.report(b, "conda-doctor", "doctor")
	s.report(b, "conda-doctor", "doctor-deep")
}

// A window counts as painted when the screen's frame buffer shows it: the empty one's white,
// and the app's sidebar, which comes in one frame with the rest of its first screen.
func BenchmarkLaunch(b *testing.B) {
	u, s := newUser(b), sides{}
	// Each package lists 60 files, so that the doctor in the background has a real one's work.
	owner := func(envs, packages int) user {
		u := newUser(b)
		for n := range envs {
			prefix := fmt.Sprintf("%s/envs/e%d", u.home, n)
			u.write(b, fmt.Sprintf(".metalready/envs/e%d.json", n), fmt.Sprintf(`{"format":1,"name":"e%d","path":%q,"state":{"id":"a"},"last_check":{"verdict":"pass"}}`, n, prefix))
			for p := range packages {
				info := fmt.Sprintf("%s/lib/python3.12/site-packages/p%d-1.dist-info/", prefix, p)
				u.write(b, info+"METADATA", fmt.Sprintf("Name: p%d\nVersion: 1\n", p))
				u.write(b, info+"RECORD", strings.Repeat(fmt.Sprintf("p%d/module.py,,100\n", p), 60))
			}
		}
		return u
	}
	programs := map[string]user{"app": owner(50, 300), "empty": u}
	for name, command := range map[string]string{"app": "metalready-app", "empty": "emptywindow"} {
		out, err := exec.Command("go", "build", "-tags", "migrated_fynedo,no_emoji", "-o", u.home+"/"+name, "metalready/app/cmd/"+command).CombinedOutput()
		if err != nil {
			b.Fatalf("%v: %s", err, out)
		}
	}
	screen := exec.Command("Xvfb", "-displayfd", "1", "-screen", "0", "960x680x24", "-fbdir", u.home, "-noreset")
	number, err := screen.StdoutPipe()
	must(b, err, screen.Start())
	defer func() { _ = screen.Process.Signal(os.Interrupt); _ = screen.Wait() }()
	display, _ := bufio.NewReader(number).ReadString('\n')
	frame, err := os.Open(u.home + "/Xvfb_screen0")
	must(b, err)
	defer frame.Close()
	info, err := frame.Stat()
	must(b, err)
	header := info.Size() - 4*960*680
	green := map[string]byte{"app": 0xeb, "empty": 0xff, "nothing": 0}
	waitFor := func(name string) {
		var pixel [4]byte
		for began := time.Now(); time.Since(began) < time.Minute; time.Sleep(2 * time.Millisecond) {
			if _, _ = frame.ReadAt(pixel[:], 4*(960*500+3)+header); pixel[1] == green[name] {
				return
			}
		}
		b.Fatal("the screen never changed")
	}
	for range 15 {
		for name, who := range programs {
			cmd := who.with("DISPLAY=:"+strings.TrimSpace(display), "FYNE_THEME=light").command(u.home + "/" + name)
			s.time(name+"-time", func() { must(b, cmd.Start()); waitFor(name) })
			time.Sleep(1500 * time.Millisecond)
			must(b, cmd.Process.Kill())
			_ = cmd.Wait()
			s[name+"-memory"] = append(s[name+"-memory"], float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss>>10))
			waitFor("nothing")
		}
	}
	s.report(b, "app-time", "empty-time")
	s.report(b, "app-memory", "empty-memory")
}
