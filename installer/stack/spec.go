package stack

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"metalready/probes/known"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/spec"
	"metalready/probes/pep508"
	"metalready/probes/pyenv"
	"metalready/probes/workload"
)

// SpecOf gives the spec that a lock meets: its recipe's packages and limits.
// The recipe may have moved on since the lock was made, or be gone.
func (c Catalogue) SpecOf(lock *lockfile.Lock, framework *workload.Framework) spec.Spec {
	var s spec.Spec
	protect := func(name, specifier string) {
		if _, has := s.Limit(name); !has {
			s.Protected = append(s.Protected, spec.Limit{Name: name, Specifier: specifier})
		}
	}
	framework = framework.Beneath(lock.Stack)
	for _, name := range slices.Concat([]string{"python", framework.GPUPackage}, framework.Distributions) {
		if version := lock.Version(name); version != "" {
			protect(name, "=="+version)
		} else if file := lock.Find(pyenv.Conda, known.CondaName(name)); file != nil {
			protect(file.Name, "=="+file.Version)
			protect(name, "=="+file.Version+".*") // conda-forge adds its build number
		}
	}
	for _, wanted := range c.recipeOf(lock) {
		name, extras, specifier := splitPin(wanted.Line)
		other := map[string]string{pyenv.Pip: pyenv.Conda, pyenv.Conda: pyenv.Pip}[wanted.Manager]
		file := cmp.Or(lock.Find(wanted.Manager, name), lock.Find(other, name))
		if file == nil {
			continue
		}
		request := spec.Named(file.Manager(), name)
		if file.Manager() == pyenv.Pip {
			request.Line += extras
		}
		if s.Stack = append(s.Stack, request); specifier != "" && pep508.Meets(file.Version, specifier) {
			protect(name, specifier)
		}
	}
	return s
}

// recipeOf gives the top-level pins of a lock's recipe. Without one, all of the lock counts.
func (c Catalogue) recipeOf(lock *lockfile.Lock) (pins []spec.Request) {
	var variant *Variant
	for _, choice := range c.Choices() {
		if choice.ID == lock.Stack && choice.Platform == lock.Platform && (variant == nil || choice.MinOS == lock.MinOS && variant.MinOS != lock.MinOS) {
			variant = choice.Variant
		}
	}
	if variant == nil {
		for _, file := range lock.Packages() {
			pins = append(pins, spec.Named(file.Manager(), file.Name))
		}
		return pins
	}
	for _, line := range variant.Conda {
		pins = append(pins, spec.Request{Manager: pyenv.Conda, Line: line})
	}
	for _, line := range variant.PyPI {
		pins = append(pins, spec.Request{Manager: pyenv.Pip, Line: line})
	}
	return pins
}

var pinParts = regexp.MustCompile(`^([\w.-]+)(\[.*\])?\s*(.*)$`)

// splitPin reads a recipe's line, with conda's "=1.2" as PEP 440's "==1.2.*".
func splitPin(line string) (name, extras, specifier string) {
	parts := pinParts.FindStringSubmatch(line)
	if specifier = parts[3]; strings.HasPrefix(specifier, "=") && !strings.HasPrefix(specifier, "==") {
		specifier = "=" + specifier + ".*"
	}
	return parts[1], parts[2], specifier
}
