package exported

import (
	"fmt"
	"slices"

	"metalready/installer/sources"
	"metalready/installer/stack"
	"metalready/probes/known"
	"metalready/probes/machine"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/report"
	"metalready/probes/pep508"
	"metalready/probes/traps"
	"metalready/probes/workload"
)

// Fit gives a machine's stack for each of the export's frameworks, the main one first. Where
// the machine cannot have these very files, or they are a known trap on it, it gives the reason instead.
func (e *Env) Fit(stacks stack.Catalogue, m machine.Machine) (choices []stack.Choice, obstacle string) {
	return e.fitAvoiding(stacks, m, report.Fail, report.Warn)
}

// FitPacked is Fit for a pack, which cannot be resolved again: only a trap that is a failure stops it.
func (e *Env) FitPacked(stacks stack.Catalogue, m machine.Machine) (choices []stack.Choice, obstacle string) {
	return e.fitAvoiding(stacks, m, report.Fail)
}

func (e *Env) fitAvoiding(stacks stack.Catalogue, m machine.Machine, severities ...report.Verdict) ([]stack.Choice, string) {
	choices, obstacle := e.fitFiles(stacks, m)
	if obstacle != "" {
		return nil, obstacle
	}
	macOS := ""
	if m.OS == machine.MacOS {
		macOS = m.OSVersion
	}
	for _, trap := range traps.Planned(&e.Lock, macOS).Sprung() {
		if slices.Contains(severities, trap.Severity) {
			return nil, trap.Reason()
		}
	}
	return choices, ""
}

func (e *Env) fitFiles(stacks stack.Catalogue, m machine.Machine) (choices []stack.Choice, obstacle string) {
	if e.Platform != m.Platform() {
		return nil, "It is for " + machine.PlatformName(e.Platform) + "."
	}
	if m.OlderThan(e.MinOS) {
		return nil, fmt.Sprintf("It needs macOS %s or later, and this Mac has %s.", e.MinOS, m.OSVersion)
	}
	// What was added later was chosen for its maker's macOS, which may be later than the lock's.
	target := sources.Target{Platform: e.Platform, System: m.OSVersion, Python: e.Version("python")}
	for _, wheel := range e.Wheels {
		if m.OS == machine.MacOS && m.OSVersion != "" && !target.Runs(wheel.File) {
			return nil, fmt.Sprintf("Its %s does not run on macOS %s.", wheel.File, m.OSVersion)
		}
	}
	main := stacks.Get(e.Stack)
	if main == nil {
		return nil, "This MetalReady has no tested set named " + e.Stack + "."
	}
	if variant, reason := main.Fit(m); variant == nil {
		return nil, reason
	}
	for i, framework := range e.Frameworks(stacks) {
		at := slices.IndexFunc(stacks, func(s *stack.Stack) bool {
			variant, _ := s.Fit(m)
			meant := i == 0 && s == main || i > 0 && s.Framework == framework.ID
			return meant && variant != nil && e.suits(stack.Choice{Stack: s, Variant: variant}, framework.Beneath(s.ID))
		})
		if at < 0 {
			return nil, fmt.Sprintf("Its release of %s is not one that works with this %s's GPU, or with the plug-in beside it.", framework.Beneath(e.Stack).Title, m.Noun())
		}
		variant, _ := stacks[at].Fit(m)
		choices = append(choices, stack.Choice{Stack: stacks[at], Variant: variant})
	}
	return choices, ""
}

// Frameworks gives the stack's own first, then those that the export names or has a plug-in of.
// Without a stack that is known, they are all that it has.
func (e *Env) Frameworks(stacks stack.Catalogue) (frameworks []*workload.Framework) {
	all, _ := workload.Frameworks()
	main := stacks.Get(e.Stack)
	for _, f := range all {
		if main != nil && main.Framework == f.ID {
			frameworks = slices.Insert(frameworks, 0, f)
		} else if f.LockedIn(&e.Lock) && (main == nil || slices.Contains(e.Also, f.ID) || f.Plugin != nil && e.Version(f.GPUPackage) != "") {
			frameworks = append(frameworks, f)
		}
	}
	return frameworks
}

// suits reports whether the framework and its plug-in are the choice's own, or a pair that a project may keep.
func (e *Env) suits(choice stack.Choice, framework *workload.Framework) bool {
	versions, plugins := versionsOf(&e.Lock, framework.Distributions...), []string(nil)
	if framework.Plugin != nil {
		plugins = versionsOf(&e.Lock, framework.GPUPackage)
	}
	if len(versions) != 1 || len(plugins) > 1 {
		return false
	}
	own, err := choice.LoadLock()
	if err == nil && slices.Equal(versions, versionsOf(own, framework.Distributions...)) &&
		(framework.Plugin == nil || slices.Equal(plugins, versionsOf(own, framework.GPUPackage))) {
		return true
	}
	return slices.ContainsFunc(choice.Releases(), func(release stack.Release) bool {
		pin, others := release.Limits()
		paired := release.Plugin == "" && plugins == nil || release.Plugin != "" && plugins != nil && pep508.Meets(plugins[0], others[0].Specifier)
		return paired && pep508.Meets(versions[0], pin.Specifier)
	})
}

// versionsOf lists the different versions in which a lock has some distributions, from either manager.
func versionsOf(lock *lockfile.Lock, distributions ...string) (versions []string) {
	for _, file := range lock.Packages() {
		named := func(name string) bool { return file.Name == name || file.Name == known.CondaName(name) }
		if slices.ContainsFunc(distributions, named) && !slices.Contains(versions, file.Version) {
			versions = append(versions, file.Version)
		}
	}
	return versions
}

// RequireOwnHashes refuses a file that a built-in lock has too, with another hash.
func (e *Env) RequireOwnHashes(stacks stack.Catalogue) error {
	own := map[string]string{}
	for _, choice := range stacks.Choices() {
		if choice.Platform != e.Platform {
			continue
		}
		lock, err := choice.LoadLock()
		if err != nil {
			return err
		}
		for _, file := range lock.Packages() {
			own[file.Subdir+"/"+file.File] = file.SHA256
		}
	}
	for _, file := range e.Packages() {
		if sum, has := own[file.Subdir+"/"+file.File]; has && sum != file.SHA256 && !file.Built {
			return fmt.Errorf("its %s is not the published one: expected SHA-256 %s, got %s", file.File, sum, file.SHA256)
		}
	}
	return nil
}
