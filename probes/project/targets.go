package project

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"metalready/probes/pep508"
)

// targets is a set of the machines below, each with each series of Python. Markers cannot be
// negated, and joined along a lock's graph they grow without end. As sets they do neither.
type targets uint64

var machines = []struct{ system, processor string }{
	{"darwin", "arm64"}, {"darwin", "x86_64"}, {"linux", "x86_64"}, {"linux", "aarch64"}, {"win32", "AMD64"}, {"win32", "ARM64"},
}

const (
	firstMinor         = 7 // of Python 3
	minors             = 10
	allMinors  targets = 1<<minors - 1
	everywhere targets = 1<<(6*minors) - 1
)

func targetAt(bit int) pep508.Target {
	machine := machines[bit/minors]
	target := pep508.NewTarget("", fmt.Sprintf("3.%d.99", firstMinor+bit%minors)) // the series' last release
	target["sys_platform"], target["platform_machine"] = machine.system, machine.processor
	switch machine.system {
	case "darwin":
		target["platform_system"] = "Darwin"
	case "win32":
		target["platform_system"], target["os_name"] = "Windows", "nt"
	}
	return target
}

var allTargets = sync.OnceValue(func() (all []pep508.Target) {
	for bit := range len(machines) * minors {
		all = append(all, targetAt(bit))
	}
	return all
})

// conditions turns markers into targets, and remembers them. No extra is asked for.
type conditions map[string]targets

func (c conditions) of(marker string) targets {
	if _, known := c[marker]; !known {
		c[marker] = c.deciding(marker, c.comparison)
	}
	return c[marker]
}

// deciding has decide give the targets of each comparison. A marker or a comparison that cannot
// be read holds everywhere: a package too many beats one too few.
func (c conditions) deciding(marker string, decide func(words []string) targets) targets {
	sets := pep508.Logic[targets]{
		Term: func(words []string) (targets, error) { return decide(words), nil },
		And:  func(a, b targets) targets { return a & b },
		Or:   func(a, b targets) targets { return a | b },
	}
	set, err := sets.Read(marker)
	if err != nil {
		return everywhere
	}
	return set
}

// comparison remembers its answers, since the markers of a lock are long and repeat a few.
func (c conditions) comparison(words []string) targets {
	text := strings.Join(words, " ")
	set, known := c[text]
	if !known {
		for bit, target := range allTargets() {
			if holds, err := target.Compare(words, ""); holds || err != nil {
				set |= 1 << bit
			}
		}
		c[text] = set
	}
	return set
}

// marker words a set that is not empty.
func (t targets) marker() string {
	var kinds []targets // the sets of Pythons that machines have
	pythonsOn := func(machine int) targets { return t >> (machine * minors) & allMinors }
	for machine := range machines {
		if pythons := pythonsOn(machine); pythons != 0 && !slices.Contains(kinds, pythons) {
			kinds = append(kinds, pythons)
		}
	}
	var either []string
	for _, pythons := range kinds {
		either = append(either, pep508.Both(machinesMarker(func(machine int) bool { return pythonsOn(machine) == pythons }), pythonsMarker(pythons)))
	}
	return strings.Join(either, " or ")
}

func machinesMarker(has func(machine int) bool) string {
	var either, lacking []string
	whole := 0
	for i := 0; i < len(machines); i += 2 { // each system has two
		system := fmt.Sprintf("sys_platform == %q", machines[i].system)
		switch {
		case has(i) && has(i+1):
			either, whole = append(either, system), whole+1
		case has(i):
			either = append(either, fmt.Sprintf("%s and platform_machine == %q", system, machines[i].processor))
		case has(i + 1):
			either = append(either, fmt.Sprintf("%s and platform_machine == %q", system, machines[i+1].processor))
		default:
			lacking = append(lacking, fmt.Sprintf("sys_platform != %q", machines[i].system))
		}
	}
	if whole+len(lacking) == len(machines)/2 && len(lacking) < 2 {
		return strings.Join(lacking, "")
	}
	return strings.Join(either, " or ")
}

func pythonsMarker(pythons targets) string {
	var either []string
	for minor := 0; minor < minors; minor++ {
		if pythons>>minor&1 == 0 {
			continue
		}
		run := ""
		if minor > 0 {
			run = fmt.Sprintf(`python_version >= "3.%d"`, firstMinor+minor)
		}
		for pythons>>minor&1 == 1 {
			minor++
		}
		if minor < minors {
			run = pep508.Both(run, fmt.Sprintf(`python_version < "3.%d"`, firstMinor+minor))
		}
		either = append(either, run)
	}
	return strings.Join(either, " or ")
}
