// Package workload runs real work in an environment's Python, and judges what it measured.
package workload

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"sync"

	"metalready/assets"
	"metalready/probes/model/report"
	"metalready/probes/pep508"
	"metalready/probes/pyenv"
)

// Framework is a folder of assets/frameworks: this description and the Python beside it.
type Framework struct {
	ID            string `toml:"-"`
	Rank          int
	Title         string
	Sentence      string   // for someone who is choosing
	Module        string   // what Python imports
	Distributions []string // any of them means that an environment has the framework
	GPUPackage    string   `toml:"gpu_package"` // what the GPU needs besides, if anything
	TooNew        string   `toml:"too_new"`     // the finding when that is built for a newer macOS
	// GPUPlugins makes the CPU the framework's usual place: only one of these gives it a Mac's GPU.
	GPUPlugins []string `toml:"gpu_plugins"`
	// ComesWith lists requirements that install the framework without a use for it.
	ComesWith []string `toml:"comes_with"`
	// OnLinux gives Linux's name for each distribution that only Macs have.
	OnLinux map[string]string `toml:"on_linux"`
	// Mentions are the words, in lower case, by which it shows in a log that has no traceback.
	Mentions []string
	// SettingPrefixes begin the variables that tell it how to work, which an export may hold.
	SettingPrefixes []string `toml:"setting_prefixes"`
	// Inherits names the user's variables that change its results, and so reach the checks too.
	Inherits []string
	// Replaces lists other packages that a stack of this framework takes the place of.
	Replaces []string
	// KeepMajor names a package whose major version the user's code depends on.
	KeepMajor string `toml:"keep_major"`
	// OnCPU is the line of a user's code that keeps the framework on the CPU.
	OnCPU string `toml:"on_cpu"`
	// ReducedPrecision names the framework's own reason for it, if one is known.
	ReducedPrecision string `toml:"reduced_precision"`
	// WayRound has advice for each operation whose fault is only a warning.
	WayRound     map[string]string `toml:"way_round"`
	Env          []string          // variables for its workloads, as NAME=VALUE
	Backends     []Backend         `toml:"backend"`
	Run          RunWording
	Plugin       *Plugin
	Guard        *Guard
	Capabilities []Capability          `toml:"capability"`
	Workarounds  map[string]Workaround `toml:"workaround"`
}

// RunWording is what the report of a run says about the framework. Each has a general default.
type RunWording struct {
	Kernels string // whose the GPU's kernels are
	IdleGPU string `toml:"idle_gpu"` // advice where a GPU was listed and the work ran on the CPU
	NoGPU   string `toml:"no_gpu"`   // the finding where it lists none on a Mac that has one
}

// Plugin describes how the framework loads its GPUPackage. Paths are inside site-packages.
type Plugin struct {
	Folder       string
	LoadedBefore []string `toml:"loaded_before"` // extensions that Python has imported by then
	Fix          string   // a pair that works
}

// Guard describes the module that cures the framework's known faults, which stacks may ask for.
type Guard struct {
	Edition int      // the newest
	Cures   []string // ids of findings
	Step    string   // discloses it in a plan
	News    string   // what the newest edition adds
	ByHand  string   `toml:"by_hand"` // the cure for lost ReLUs, as a line of the user's code
}

// LoadFramework reads a built-in framework.
func LoadFramework(id string) (*Framework, error) {
	framework := &Framework{ID: id}
	return framework, assets.DecodeTOML(path.Join("frameworks", id, "framework.toml"), framework)
}

// Frameworks gives all of them, in the order in which they are offered.
func Frameworks() ([]*Framework, error) { return allFrameworks() }

// Described is Frameworks for code that only words or recognises things.
func Described() []*Framework {
	frameworks, err := allFrameworks()
	if err != nil {
		panic(err) // they are built in, and a test reads them
	}
	return frameworks
}

// Computing gives those of Described that do their own computing.
func Computing() []*Framework {
	return slices.DeleteFunc(slices.Clone(Described()), func(f *Framework) bool { return f.Backends != nil })
}

// Named gives the description with that id. One that is unknown has only its id, as its title too.
func Named(id string) *Framework {
	for _, framework := range Described() {
		if framework.ID == id {
			return framework
		}
	}
	return &Framework{ID: id, Title: id}
}

var allFrameworks = sync.OnceValues(func() ([]*Framework, error) {
	entries, err := fs.ReadDir(assets.Files, "frameworks")
	if err != nil {
		return nil, err
	}
	var frameworks []*Framework
	for _, entry := range entries {
		framework, err := LoadFramework(entry.Name())
		if err != nil {
			return nil, err
		}
		frameworks = append(frameworks, framework)
	}
	slices.SortFunc(frameworks, func(a, b *Framework) int { return a.Rank - b.Rank })
	return frameworks, nil
})

// Version gives the framework's version in an environment, or "".
func (f *Framework) Version(env *pyenv.Env) string {
	for _, name := range f.Distributions {
		if version := env.Version(name); version != "" {
			return version
		}
	}
	return ""
}

// In reports whether an environment has the framework.
func (f *Framework) In(env *pyenv.Env) bool { return f.Version(env) != "" }

// Versions gives the version of a package in some environment or lock, or "".
type Versions func(name string) string

// MeantForGPU reports whether the framework has what it takes to use a Mac's GPU.
func (f *Framework) MeantForGPU(installed Versions) bool {
	switch {
	case f.Plugin != nil:
		return installed(f.GPUPackage) != ""
	case f.GPUPlugins != nil:
		return slices.ContainsFunc(f.GPUPlugins, func(name string) bool { return installed(name) != "" })
	}
	return true
}

// Incidental reports whether a package is there that brings the framework along and never uses it.
func (f *Framework) Incidental(installed Versions) bool {
	return slices.ContainsFunc(f.ComesWith, func(line string) bool {
		bringer, _ := pep508.Parse(line)
		version := installed(bringer.Name)
		return version != "" && pep508.Meets(version, bringer.Specifier)
	})
}

// wayOut is the advice when a device cannot be trusted.
func (f *Framework) wayOut(device string) string {
	if device == report.CPU {
		return "Do not train with this environment until a check passes."
	}
	return fmt.Sprintf("Do not train on this GPU until a check passes. %s can use the CPU meanwhile: check it there, and begin your code with %s", f.Title, f.OnCPU)
}
