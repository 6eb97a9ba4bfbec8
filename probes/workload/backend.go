package workload

import (
	"slices"

	"metalready/probes/known"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/report"
)

// Backend is another framework, on which one that computes nothing by itself can run.
type Backend struct {
	Stacks    []string // those that use it
	Framework string
	OnCPU     string `toml:"on_cpu"`
	// Variables choose it, as NAME=VALUE, and CPUVariables join them where a stack has no GPU.
	Variables    []string
	CPUVariables []string `toml:"cpu_variables"`
}

// FrameworkFor reads a framework as it is in a stack, which decides its back end if it needs one.
func FrameworkFor(id, stack string) (*Framework, error) {
	framework, err := LoadFramework(id)
	backend := framework.backendOf(stack)
	if err != nil || backend == nil {
		return framework, err
	}
	beneath, err := LoadFramework(backend.Framework)
	framework.Title += " on " + beneath.Title
	framework.OnCPU, framework.ReducedPrecision = backend.OnCPU, beneath.ReducedPrecision
	return framework, err
}

func (f *Framework) backendOf(stack string) *Backend {
	if at := slices.IndexFunc(f.Backends, func(b Backend) bool { return slices.Contains(b.Stacks, stack) }); at >= 0 {
		return &f.Backends[at]
	}
	return nil
}

// Beneath gives the framework that does the computing in a stack: its back end, or else itself.
func (f *Framework) Beneath(stack string) *Framework {
	if backend := f.backendOf(stack); backend != nil {
		if beneath, err := LoadFramework(backend.Framework); err == nil {
			return beneath
		}
	}
	return f
}

// VariablesFor gives what an environment of a stack has to set by itself, as NAME=VALUE.
func (f *Framework) VariablesFor(stack, device string) []string {
	switch backend := f.backendOf(stack); {
	case backend == nil:
		return nil
	case device == report.CPU:
		return slices.Concat(backend.Variables, backend.CPUVariables)
	default:
		return backend.Variables
	}
}

// Standalone gives the frameworks that need no other, which are those to look for in an environment.
func Standalone() ([]*Framework, error) {
	frameworks, err := Frameworks()
	return slices.DeleteFunc(slices.Clone(frameworks), func(f *Framework) bool { return f.Backends != nil }), err
}

// LockedIn reports whether a lock has the framework.
func (f *Framework) LockedIn(lock *lockfile.Lock) bool {
	return slices.ContainsFunc(f.Distributions, func(name string) bool {
		return lock.Version(name) != "" || lock.Version(known.CondaName(name)) != ""
	})
}
