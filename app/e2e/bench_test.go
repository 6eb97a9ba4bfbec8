//go:build long

package e2e

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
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
	fmt.Printf("%s: %s %.3g of %.3g; %s %.3g of %.3g\n", b.Name(), over, s.median(over), s[over], under, s.median(under), s[under]) // Logf stops at ten lines
}

const benchRounds = 5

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
