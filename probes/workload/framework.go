// Package workload runs real work in an environment's Python, and judges what it measured.
package workload

import (
	"io/fs"
	"path"
	"slices"

	"metalready/assets"
	"metalready/probes/pyenv"
)

// Framework is a folder of assets/frameworks: this description and the Python beside it.
type Framework struct {
	ID            string `toml:"-"`
	Title         string
	Sentence      string   // for someone who is choosing
	Module        string   // what Python imports
	Distributions []string // any of them means that an environment has the framework
	GPUPackage    string   `toml:"gpu_package"` // what the GPU needs besides, if anything
	Guard         *Guard
	Capabilities  []Capability          `toml:"capability"`
	Workarounds   map[string]Workaround `toml:"workaround"`
}

// Guard describes the framework's guard.py, which stacks may ask for.
type Guard struct {
	Step   string // discloses it in a plan
	ByHand string `toml:"by_hand"` // the same cure, as a line of the user's code
}

// LoadFramework reads a built-in framework.
func LoadFramework(id string) (*Framework, error) {
	framework := &Framework{ID: id}
	return framework, assets.DecodeTOML(path.Join("frameworks", id, "framework.toml"), framework)
}

// Frameworks reads all of them.
func Frameworks() ([]*Framework, error) {
	entries, err := fs.ReadDir(assets.Files, "frameworks")
	if err != nil {
		return nil, err
	}
	var frameworks []*Framework
	for _, entry := range slices.Backward(entries) {
		framework, err := LoadFramework(entry.Name())
		if err != nil {
			return nil, err
		}
		frameworks = append(frameworks, framework)
	}
	return frameworks, nil
}

// In reports whether an environment has the framework.
func (f *Framework) In(env *pyenv.Env) bool {
	return slices.ContainsFunc(f.Distributions, func(name string) bool { return env.Version(name) != "" })
}
