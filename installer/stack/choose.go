package stack

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"metalready/probes/machine"
	"metalready/probes/model/report"
)

// Fit gives the variant that suits a machine, or nil and the reason why none does.
// A fact that is unknown rules nothing out, unless the choice depends on it.
func (s *Stack) Fit(m machine.Machine) (*Variant, string) {
	if m.Platform() == "" {
		if m.OS == "" || m.Arch == "" {
			return nil, "The kind of processor or system is unknown."
		}
		return nil, fmt.Sprintf("MetalReady supports Macs and Linux on x86-64, not %s on %s.", m.System(), m.Arch)
	}
	var platforms []string
	var reason string
	for i := range s.Variants {
		variant := &s.Variants[i]
		if name := machine.PlatformName(variant.Platform); !slices.Contains(platforms, name) {
			platforms = append(platforms, name)
		}
		if variant.Platform == m.Platform() {
			if reason = variant.obstacle(m); reason == "" {
				return variant, variant.Why
			}
		}
	}
	return nil, cmp.Or(reason, "It is only for "+strings.Join(platforms, " and ")+".")
}

func (v *Variant) obstacle(m machine.Machine) string {
	switch {
	case m.OlderThan(v.MinOS):
		return fmt.Sprintf("It needs macOS %s or later, and this Mac has %s.", v.MinOS, m.OSVersion)
	case m.AVX != nil && !*m.AVX:
		return "It needs a processor with AVX instructions, which this one lacks."
	case v.GPUVendor != "" && m.GPU(v.GPUVendor) == nil:
		return "It needs an " + strings.ToUpper(v.GPUVendor) + " GPU, and none was found."
	}
	return ""
}

// Survey says of every stack whether it suits a machine, and why.
func (c Catalogue) Survey(m machine.Machine) []report.Stack {
	var survey []report.Stack
	picked := map[string]bool{}
	for _, stack := range c {
		variant, reason := stack.Fit(m)
		entry := report.Stack{ID: stack.ID, Framework: stack.Framework, Title: stack.Title, Reason: reason}
		if variant != nil {
			entry.Suits, entry.Device, entry.Experimental = true, variant.Device, variant.Experimental
			entry.Default = !stack.NeverDefault && !picked[stack.Framework]
			if entry.Default && entry.Device == report.CPU {
				entry.Unlock = c.UnlockAdvice(stack.Framework, m)
			}
			picked[stack.Framework] = picked[stack.Framework] || entry.Default
		}
		survey = append(survey, entry)
	}
	return survey
}

// Choose resolves a stack's id or a framework's name. "" is the first framework.
func (c Catalogue) Choose(wanted string, m machine.Machine) (Choice, error) {
	wanted = cmp.Or(wanted, c[0].Framework)
	var ids []string
	var reason string
	for _, stack := range c {
		ids = append(ids, stack.ID)
		if stack.ID != wanted && (stack.Framework != wanted || stack.NeverDefault) {
			continue
		}
		var variant *Variant
		if variant, reason = stack.Fit(m); variant != nil {
			return Choice{stack, variant}, nil
		}
	}
	if reason == "" {
		return Choice{}, report.BadRequest(fmt.Sprintf("There is no framework or tested set named %q", wanted), "Choose one of "+strings.Join(ids, ", ")+".")
	}
	// The last reason is that of the least demanding stack.
	fix := "Nothing was downloaded. No other tested set of packages suits it either."
	for _, other := range slices.Backward(c.Survey(m)) {
		if other.Default {
			fix = fmt.Sprintf("Nothing was downloaded. The tested set %s does suit it.", other.ID)
		}
	}
	problem := report.NewProblem(report.MachineUnsupported, fmt.Sprintf("%s does not suit this %s", wanted, m.Noun()), reason, fix)
	problem.Kind = report.Limitation
	return Choice{}, problem
}

// Unlocks gives the oldest macOS with which this Mac would get a GPU stack of a framework,
// or "" if it has one already or no update would help.
func (c Catalogue) Unlocks(framework string, m machine.Machine) (version string) {
	for _, choice := range c.Choices() {
		if choice.Framework != framework || choice.NeverDefault || choice.Device != report.GPU || choice.Platform != m.Platform() {
			continue
		}
		updated := m
		updated.OSVersion = choice.MinOS
		switch {
		case choice.obstacle(m) == "":
			return ""
		case choice.obstacle(updated) == "" && (version == "" || updated.OlderThan(version)):
			version = choice.MinOS
		}
	}
	return version
}

// UnlockAdvice words Unlocks, or gives "".
func (c Catalogue) UnlockAdvice(framework string, m machine.Machine) string {
	if version := c.Unlocks(framework, m); version != "" {
		return fmt.Sprintf("macOS %s or later unlocks this Mac's GPU. Update it in Software Update, then set up again.", version)
	}
	return ""
}
