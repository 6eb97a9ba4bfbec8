// Package rehearsal turns a Mac's TensorFlow stack into one that runs on Linux, with a
// stand-in for Apple's plug-in. It is for tests: no released program imports it.
package rehearsal

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"metalready/app/engine"
	"metalready/installer/lockgen"
	"metalready/installer/stack"
	"metalready/probes/base/stored"
	"metalready/probes/machine"
	"metalready/probes/model/lockfile"
	"metalready/probes/pyenv"
	"metalready/probes/sharedtest"
)

// Variable names the folder of a Stage to the programs that use NewEngine.
const Variable = "METALREADY_TEST_REHEARSAL"

// Stage is a folder of rehearsed stacks, laid out as assets is, with their plug-ins' wheels.
type Stage struct {
	Dir string
}

// StandIn gives a file of the stand-ins, such as mps/install.py.
func StandIn(name string) string {
	return filepath.Join(sharedtest.Root(), "app", "e2e", "standin", name)
}

// Environ gives the variables with which a program finds the stage.
func (s Stage) Environ() []string {
	return []string{Variable + "=" + s.Dir, "PIP_FIND_LINKS=" + filepath.Join(s.Dir, "wheels")}
}

// NewEngine is engine.New with the stage's stacks in place of their namesakes, if Variable is set.
func NewEngine() (*engine.Engine, error) {
	e, err := engine.New()
	if err != nil || os.Getenv(Variable) == "" {
		return e, err
	}
	staged, err := stack.LoadFrom(os.DirFS(os.Getenv(Variable)))
	e.Inspect.Stacks = append(staged, slices.DeleteFunc(e.Inspect.Stacks, func(s *stack.Stack) bool { return staged.Get(s.ID) != nil })...)
	return e, err
}

// Plugin is one way to install the stand-in. It becomes a stack with that id.
type Plugin struct {
	Stack string
	Args  []string // for the install script
}

// The plug-ins for Apple silicon's default stack. Both have the two known faults.
var (
	Default            = Plugin{Stack: "tensorflow-metal"}
	WithoutConvolution = Plugin{"tensorflow-no-convolution", []string{"--without", "Conv2D", "Conv2DBackpropInput", "Conv2DBackpropFilter"}}
)

// Add stages a Mac stack once for each plug-in.
func (s Stage) Add(ctx context.Context, macStack string, plugins ...Plugin) error {
	catalogue, err := stack.Load()
	if err != nil {
		return err
	}
	mac := stack.Choice{Stack: catalogue.Get(macStack), Variant: &catalogue.Get(macStack).Variants[0]}
	macLock, err := mac.LoadLock()
	if err != nil {
		return err
	}
	tools, err := lockgen.FindTools(ctx)
	if err != nil {
		return err
	}
	lock, err := tools.Generate(ctx, lockgen.Spec{Stack: macStack, Platform: machine.IntelLinux, Conda: mac.Conda, PyPI: linuxPins(macLock)})
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "rehearsal")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	prefix := filepath.Join(scratch, "env")
	if err := tools.LayOut(ctx, lock, prefix, scratch); err != nil {
		return err
	}
	for _, plugin := range plugins {
		install := exec.CommandContext(ctx, pyenv.Interpreter(prefix), slices.Concat([]string{StandIn("tensorflow/install.py"), prefix}, plugin.Args)...)
		if out, err := install.CombinedOutput(); err != nil {
			return fmt.Errorf("cannot build the stand-in: %w\n%s", err, out)
		}
		wheel, err := s.pack(filepath.Join(prefix, pyenv.SitePackagesOf(lock.Version("python"))), macLock.Version(pluginName))
		if err != nil {
			return err
		}
		staged := *lock
		staged.Stack, staged.Wheels = plugin.Stack, append(slices.Clone(lock.Wheels), wheel)
		if err := s.write(mac, &staged); err != nil {
			return err
		}
	}
	return nil
}

// linuxPins holds every wheel at the Mac's version.
func linuxPins(mac *lockfile.Lock) (pins []string) {
	for _, wheel := range mac.Wheels {
		switch wheel.Name {
		case pluginName, "appnope":
		case "tensorflow", "tensorflow-macos": // Linux's own has CUDA's GPU kernels, which a Mac's has not
			pins = append(pins, "tensorflow-cpu=="+wheel.Version)
		default:
			pins = append(pins, wheel.Name+"=="+wheel.Version)
		}
	}
	return pins
}

func (s Stage) write(mac stack.Choice, lock *lockfile.Lock) error {
	recipe, err := toml.Marshal(map[string]any{
		"framework": mac.Framework, "title": "Rehearsal of " + lock.Stack, "rank": mac.Rank, "fallbacks": mac.Fallbacks,
		"variant": []map[string]any{{
			"lock": lock.Platform, "platform": lock.Platform, "device": mac.Device, "guard": mac.Guard, "disk_mb": mac.DiskMB,
			"why": "A stand-in for Apple's plug-in, which computes on the CPU.", "conda": mac.Conda, "pypi": append(slices.Clone(mac.PyPI), "tensorflow-cpu"),
		}},
	})
	if err != nil {
		return err
	}
	return errors.Join(stored.WriteBytes(filepath.Join(s.Dir, "stacks", lock.Stack+".toml"), recipe),
		stored.Write(filepath.Join(s.Dir, "locks", lock.Stack+"."+lock.Platform+".json"), lock))
}
