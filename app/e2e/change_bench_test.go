//go:build long

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"metalready/installer/stack"
	"metalready/probes/sharedtest"
)

// onEachDisk runs a benchmark with its homes on XFS, which clones files as APFS does, and on ext4, which does not.
func onEachDisk(b *testing.B, run func(b *testing.B)) {
	for _, kind := range []string{"xfs", "ext4"} {
		b.Run(kind, func(b *testing.B) {
			image, mounted := filepath.Join(root, kind+".img"), filepath.Join(root, kind)
			script := `truncate -s 24G "$1" && mkfs.$0 -q "$1" && mkdir -p "$2" && mount -o loop "$1" "$2" && { losetup --direct-io=on $(findmnt -no SOURCE "$2") || true; }`
			defer os.Remove(image)
			if output, err := exec.Command("sh", "-c", script, kind, image, mounted).CombinedOutput(); err != nil {
				b.Skipf("cannot mount a file system: %v %s", err, output)
			}
			outer := root
			root = mounted
			defer func() {
				root = outer
				must(b, exec.Command("umount", mounted).Run())
			}()
			run(b)
		})
	}
}

// timed times one side. Writing back another's files must not fall into its time.
func (s sides) timed(b *testing.B, u user, name string, work func()) {
	u.exec(b, "sync", "--file-system", u.home)
	s.time(name, work)
}

// byHand installs the same packages as the Linux TensorFlow stack, with mamba and uv.
type byHand struct {
	user
	mamba, prefix string
	conda, wheels []string
}

// newByHand takes mamba from the Miniforge of a user who has set up.
func newByHand(b *testing.B, withMiniforge user) byHand {
	lock, err := stack.LoadLock("tensorflow-cpu.linux-64.json")
	must(b, err)
	u := newUser(b)
	h := byHand{mamba: withMiniforge.home + "/miniforge3/bin/mamba", prefix: u.home + "/by-hand"}
	h.user = u.with("CONDA_PKGS_DIRS="+u.home+"/.cache/pkgs", "UV_NATIVE_TLS=true")
	for _, file := range lock.Conda {
		h.conda = append(h.conda, file.Name+"="+file.Version+"="+file.Build)
	}
	for _, file := range lock.Wheels {
		h.wheels = append(h.wheels, file.Name+"=="+file.Version)
	}
	return h
}

func (h byHand) runMamba(b *testing.B, verb string, args ...string) {
	h.exec(b, h.mamba, append([]string{verb, "--yes", "--quiet", "--no-pyc", "--prefix", h.prefix}, args...)...)
}

func (h byHand) uvPip(b *testing.B, verb string, args ...string) {
	h.exec(b, filepath.Join(sharedtest.Root(), ".tools/python/bin/uv"), append([]string{"pip", verb, "--quiet", "--python", h.prefix}, args...)...)
}

func (h byHand) create(b *testing.B) {
	h.runMamba(b, "create", h.conda...)
	h.uvPip(b, "install", h.wheels...)
}

func (u user) setUp(b *testing.B, name string, more ...string) installed {
	return u.installed(u.run(b, 0, append([]string{"setup", "--yes", "--no-check", "--name", name}, more...)...), "3.12")
}

func BenchmarkEnvironments(b *testing.B) {
	onEachDisk(b, func(b *testing.B) {
		u, s := newUser(b), sides{}
		hand := newByHand(b, u)
		for range benchRounds {
			u.exec(b, "rm", "-rf", ".metalready", "miniforge3", ".conda", ".local", hand.prefix, hand.home+"/.cache")
			var first installed
			s.timed(b, u, "first-setup", func() { first = u.setUp(b, "first") })
			s.timed(b, u, "mamba+uv", func() { hand.create(b) })
			u.exec(b, "rm", "-rf", hand.prefix)
			var second installed
			s.timed(b, u, "second-setup", func() { second = u.offline().setUp(b, "second") })
			s.timed(b, u, "mamba+uv-warm", func() { hand.create(b) })
			flipAByte(b, second.site+"/six.py")
			s.timed(b, u, "repair", func() { u.offline().run(b, 0, "repair", "--yes", "--no-check", "--env", "second") })
			s.timed(b, u, "remove", func() { u.run(b, 0, "remove", "--yes", "second") })
			s.timed(b, u, "rm-rf", func() { u.exec(b, "rm", "-rf", first.prefix) })
		}
		s.report(b, "first-setup", "mamba+uv")
		s.report(b, "second-setup", "mamba+uv-warm")
		s.report(b, "repair", "mamba+uv-warm")
		s.report(b, "remove", "rm-rf")
	})
}

// The additions do not import their packages, which uv does not do either.
func BenchmarkChanges(b *testing.B) {
	onEachDisk(b, func(b *testing.B) {
		u, s := newUser(b), sides{}
		i := u.setUp(b, "first")
		hand := newByHand(b, u)
		hand.create(b)
		for _, prefix := range []string{i.prefix, hand.prefix} { // bytecode, as in any environment that has been used
			u.exec(b, prefix+"/bin/python", "-c", "import json, platform, sysconfig, typing, logging, subprocess, email.parser")
		}
		change := func(words ...string) func() {
			return func() { u.run(b, 0, append(words, "--yes", "--no-check")...) }
		}
		for _, name := range strings.Fields("humanize tqdm tabulate toolz cachetools more-itertools inflection cloudpickle iniconfig") {
			s.timed(b, u, "add", change("add", name))
			s.timed(b, u, "uv-install", func() { hand.uvPip(b, "install", name) })
			s.timed(b, u, "uninstall", change("uninstall", name))
			s.timed(b, u, "uv-uninstall", func() { hand.uvPip(b, "uninstall", name) })
		}
		for round := range 1 + benchRounds {
			if round == 1 { // the first has filled the caches
				for _, name := range []string{"add-large", "uv-install-large", "add-conda", "mamba-install"} {
					delete(s, name)
				}
			}
			s.timed(b, u, "add-large", change("add", "transformers", "datasets"))
			s.timed(b, u, "uv-install-large", func() { hand.uvPip(b, "install", "transformers", "datasets") })
			change("uninstall", "transformers", "datasets")()
			u.write(b, hand.home+"/stack.txt", strings.Join(slices.Concat(hand.wheels, []string{"pip", "setuptools", "wheel", "packaging"}), "\n"))
			hand.uvPip(b, "sync", hand.home+"/stack.txt")
			s.timed(b, u, "add-conda", change("add", "--conda", "jq"))
			s.timed(b, u, "mamba-install", func() { hand.runMamba(b, "install", "jq") })
			change("uninstall", "jq")()
			hand.exec(b, hand.mamba, "remove", "--yes", "--quiet", "--force", "--prefix", hand.prefix, "jq", "oniguruma")
		}
		s.report(b, "add", "uv-install")
		s.report(b, "add-large", "uv-install-large")
		s.report(b, "add-conda", "mamba-install")
		s.report(b, "uninstall", "uv-uninstall")
	})
}

// From an empty home to the verdict, once: the link takes nearly all of the time, and that does not vary.
func BenchmarkSlowLink(b *testing.B) {
	link := &slowLink{bytesPerSecond: 100e6 / 8}
	began := time.Now()
	u := newUser(b).behind(b, link)
	u.setUp(b, "first")
	installedAt := time.Now()
	u.run(b, 0, "check")
	s := sides{
		"download": {link.busy.Seconds()}, "idle": {link.idle().Seconds()},
		"setup": {installedAt.Sub(began).Seconds()}, "verdict": {time.Since(began).Seconds()},
	}
	s.report(b, "setup", "download")
	s.report(b, "verdict", "download")
	s.report(b, "idle", "download")
}
