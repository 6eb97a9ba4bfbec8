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
	Plugin       *Plugin
	Guard        *Guard
	Capabilities []Capability          `toml:"capability"`
	Workarounds  map[string]Workaround `toml:"workaround"`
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

// wayOut is the advice when a device cannot be trusted.
func (f *Framework) wayOut(device string) string {
	if device == report.CPU {
		return "Do not train with this environment until a check passes."
	}
	return fmt.Sprintf("Do not train on this GPU until a check passes. %s can use the CPU meanwhile: check it there, and begin your code with %s", f.Title, f.OnCPU)
}
