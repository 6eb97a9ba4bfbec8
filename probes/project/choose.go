package project

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	maxListDepth  = 2   // how many folders down a dependency file is looked for
	maxCandidates = 100 // how many files are tried
)

// candidate is a dependency file that could be chosen.
type candidate struct {
	path     string
	name     string   // in lower case, from the project's folder
	read     []string // it, and what it includes
	sound    bool     // it names packages
	outdated bool
}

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

func words(pattern string) *regexp.Regexp {
	return regexp.MustCompile(`(^|[^a-z])(` + pattern + `)($|[^a-z])`)
}

var (
	listName    = regexp.MustCompile(`(?i)requ?ire?ment|requirment|(^|[^a-z])(reqs?|requires?|deps|dependencies|constraints?)($|[^a-z])`)
	hintingName = regexp.MustCompile(`env|conda|pip|freeze|spec|package|install|setup|lock`)
	usualName   = regexp.MustCompile(`(^|/)(requirements\.txt|environment\.ya?ml|pyproject\.toml|pipfile|setup\.(py|cfg)|(uv|poetry|pipfile)\.lock|pylock\.toml)$`)
	baseName    = words(`base|common|core|main|default|prod|production|runtime`)
	developers  = words(`dev|devel|develop|development|docs?|documentation|tests?|testing|lint|linting|ci|build|typing|mypy|style|` +
		`release|optional|extras?|benchmarks?|rtd|readthedocs|sphinx|third.?party|vendor|external|old|backup|bak`)
	otherMachines = words(`win|windows|rocm|amd|hip|xpu|ipex|npu|tpu|hpu|directml|dml|jetson|rpi|colab|kaggle|docker|ascend`)
	linuxOrGPU    = words(`linux|ubuntu|cuda|cu|gpu|nvidia`)
	appleSilicon  = words(`m[1-5]|silicon|mps|metal|mlx|arm64`)
	mac           = words(`mac|macos|macosx|osx|darwin|apple|macbook`)
	cpu           = words(`cpu|cpuonly|nogpu|no.gpu|nocuda|no.cuda`)
)

func (c candidate) audience() audience {
	switch {
	case developers.MatchString(c.name):
		return forDevelopers
	case appleSilicon.MatchString(c.name) && !strings.Contains(c.name, "linux") && !otherMachines.MatchString(c.name):
		return forAppleSilicon
	case mac.MatchString(c.name):
		return forMac
	case otherMachines.MatchString(c.name):
		return forOtherMachines
	case cpu.MatchString(c.name):
		return forCPU
	case linuxOrGPU.MatchString(c.name):
		return forLinuxOrGPU
	}
	return forAnyone
}

// depth counts a folder such as requirements/ as the top.
func (c candidate) depth() int {
	first, _, nested := strings.Cut(c.name, "/")
	if nested && listsFolder.MatchString(first) {
		return strings.Count(c.name, "/") - 1
	}
	return strings.Count(c.name, "/")
}

// formats is in the order of how much each says of what its author ran.
var formats = []string{"uv.lock", "pylock.toml", "poetry.lock", "pipfile.lock", ".yml", ".yaml", ".txt", "pyproject.toml",
	"pipfile", "setup.cfg", "setup.py", ""}

// rank is lower for the better choice.
func (c candidate) rank() []int {
	count := func(fault bool) int { return map[bool]int{true: 1}[fault] }
	return []int{
		count(!c.sound), count(c.outdated), count(c.audience() == forDevelopers), c.depth(), int(c.audience()),
		count(!usualName.MatchString(c.name)), count(!baseName.MatchString(c.name)), strings.Count(c.name, "/"),
		slices.IndexFunc(formats, func(end string) bool { return strings.HasSuffix(c.name, end) }), len(c.name),
	}
}

// candidates tries the files that may be lists of packages, and gives those that are, best first.
func (r *reader) candidates(files []string) (found []candidate) {
	tried := 0
	for _, path := range files {
		c := candidate{path: path, name: strings.ToLower(r.nameOf(path))}
		promising, possible := c.looksLikeList()
		if !possible || !promising && tried >= maxCandidates/2 || tried >= maxCandidates {
			continue
		}
		tried++
		trial := newReader(r.Folder)
		trial.readChosen(path)
		c.read, c.sound, c.outdated = trial.Read, trial.hasPackages(), trial.outdated
		// Any text has lines that could be names of packages, so an unlikely name needs better proof.
		if promising && len(trial.Lines) > 0 || trial.isMostlyVersions() {
			found = append(found, c)
		}
	}
	slices.SortStableFunc(found, func(a, b candidate) int { return slices.Compare(a.rank(), b.rank()) })
	return found
}

func (c candidate) looksLikeList() (promising, possible bool) {
	isYAML := extension(c.name) == ".yml" || extension(c.name) == ".yaml"
	base := filepath.Base(c.name)
	switch {
	case strings.Count(c.name, "/") > maxListDepth || strings.Contains(base, "constraint") || strings.Contains(base, "override"):
		return false, false
	case usualName.MatchString(c.name), strings.HasPrefix(base, "pylock.") && extension(base) == ".toml":
		return true, true
	case !isYAML && !isListExtension(base) && extension(base) != "" && extension(base) != ".lock":
		return false, false
	case listName.MatchString(base), listName.MatchString(filepath.Base(filepath.Dir(c.name))) && extension(base) != "":
		return true, true
	}
	return false, hintingName.MatchString(c.name) || c.depth() == 0 && extension(base) != ""
}

func (r *reader) isMostlyVersions() bool {
	good := 0
	for _, line := range r.Lines {
		if line.Kind == Conda || line.Kind == Channel || line.Kind == Pip && line.Specifier != "" {
			good++
		}
	}
	return r.hasPackages() && good*2 > len(r.Lines)
}

// readChosen reads a file that was found, which unlike one that the user gave cannot be an error.
func (r *reader) readChosen(path string) {
	file, err := r.load(path)
	if err != nil {
		r.remember(path)
		r.unreadable(r.nameOf(path), r.nameOf(path), fmt.Sprintf("%s %v.", r.nameOf(path), err))
	} else if parse := parserOf(file); parse != nil {
		r.parse(file, parse)
	}
}

// choose reads the best of the folder's dependency files, if it has one.
func (r *reader) choose(files []string) {
	found := r.candidates(files)
	if len(found) == 0 {
		return
	}
	best := found[0]
	if best.audience() == forDevelopers && slices.ContainsFunc(files, isCode) {
		r.listOthers(found)
		r.Why = fmt.Sprintf("The code's imports were read, since %s is not for running the project.", r.nameOf(best.path))
		return
	}
	reason := best.reason(found[1:])
	for _, c := range found[1:] {
		if best.audience() >= forAnyone && c.audience() < forOtherMachines && c.depth() <= best.depth() &&
			slices.Contains(c.read, best.path) && !slices.Contains(best.read, c.path) && !isLock(c.path) {
			best, reason = c, "it includes "+r.nameOf(best.path)
		}
	}
	r.Files = []string{best.path}
	r.readChosen(best.path)
	if r.listOthers(found); reason != "" {
		r.Why = fmt.Sprintf("%s was chosen, since %s.", r.nameOf(best.path), reason)
	}
	for _, c := range found {
		if c.outdated && c.path != best.path {
			r.note("%s was not taken, since it is out of date.", r.nameOf(c.path))
		} else if !c.sound && c.path != best.path && usualName.MatchString(c.name) && c.depth() == 0 {
			r.note("No package could be read from %s.", r.nameOf(c.path))
		}
	}
}

func isLock(path string) bool {
	return extension(path) == ".lock" || strings.HasPrefix(strings.ToLower(filepath.Base(path)), "pylock.")
}

func (c candidate) reason(rivals []candidate) string {
	switch {
	case len(rivals) == 0 && c.depth() == 0:
		return ""
	case c.audience() <= forMac:
		return "its name says that it is for a Mac"
	case c.audience() == forCPU:
		return "its name says that it needs no NVIDIA card"
	case c.depth() > 0:
		return "the top of the folder has no list of packages for running the project, and this is the nearest"
	case isLock(c.path):
		return "it has the exact versions that the author used"
	case rivals[0].audience() > c.audience():
		return "the others are for other machines or for the project's developers"
	}
	return cmp.Or(map[bool]string{true: "it is the usual place for a project's packages"}[usualName.MatchString(c.name)],
		"its name is the most general")
}

func (r *reader) listOthers(found []candidate) {
	for _, c := range found {
		if c.sound && !slices.Contains(r.Files, c.path) {
			r.Others = append(r.Others, c.path)
		}
	}
}
