package project

import (
	"regexp"
	"strings"
)

// audience is whom a file's name says that it is for, best first.
type audience int

const (
	forAppleSilicon audience = iota
	forMac
	forCPU
	forAnyone
	forLinuxOrGPU
	forOtherMachines
	forDevelopers
)

func words(choices string) func() *regexp.Regexp {
	return pattern(`(^|[^a-z])(` + choices + `)($|[^a-z])`)
}

var (
	listName    = pattern(`(?i)requ?ire?ment|(^|[^a-z])(reqs?|requires?|deps|dependencies|constraints?)($|[^a-z])`)
	hintingName = pattern(`env|conda|pip|freeze|spec|package|install|setup|lock`)
	baseName    = words(`base|common|core|main|default|prod|production|runtime`)
	developers  = words(`dev|devel|develop|development|docs?|documentation|tests?|testing|lint|linting|ci|build|typing|mypy|style|` +
		`release|optional|extras?|benchmarks?|rtd|readthedocs|sphinx|third.?party|vendor|external|old|backup|bak`)
	otherMachines = words(`win|windows|rocm|amd|hip|xpu|ipex|npu|tpu|hpu|directml|dml|jetson|rpi|colab|runpod|kaggle|docker|ascend`)
	linuxOrGPU    = words(`linux|ubuntu|cuda|cu|gpu|nvidia`)
	appleSilicon  = words(`m[1-5]|silicon|mps|metal|mlx|arm64`)
	mac           = words(`mac|macos|macosx|osx|darwin|apple|macbook`)
	cpu           = words(`cpu|cpuonly|nogpu|no.gpu|nocuda|no.cuda`)
)

func (c candidate) audience() audience {
	switch {
	case developers().MatchString(c.name):
		return forDevelopers
	case appleSilicon().MatchString(c.name) && !strings.Contains(c.name, "linux") && !otherMachines().MatchString(c.name):
		return forAppleSilicon
	case mac().MatchString(c.name):
		return forMac
	case otherMachines().MatchString(c.name):
		return forOtherMachines
	case cpu().MatchString(c.name):
		return forCPU
	case linuxOrGPU().MatchString(c.name):
		return forLinuxOrGPU
	}
	return forAnyone
}

// depth counts a folder such as requirements/ as the top.
func (c candidate) depth() int {
	first, _, nested := strings.Cut(c.name, "/")
	if nested && listsFolder().MatchString(first) {
		return strings.Count(c.name, "/") - 1
	}
	return strings.Count(c.name, "/")
}

// rank is lower for the better choice. A file that cannot be had just now keeps its place.
func (c candidate) rank() []int {
	return append([]int{count(!c.sound && !c.unavailable)}, c.rankIfSound()...)
}

func count(fault bool) int { return map[bool]int{true: 1}[fault] }

func (c candidate) rankIfSound() []int {
	return []int{
		count(c.outdated), count(c.audience() == forDevelopers), c.depth(), int(c.audience()),
		count(!c.naming.isUsual), count(!baseName().MatchString(c.name)), strings.Count(c.name, "/"),
		c.naming.rank, c.naming.pattern, len(c.path),
	}
}
