package project

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	maxListDepth  = 2         // how many folders down a dependency file is looked for
	maxGuessBytes = 256 << 10 // a larger file with an unlikely name is data
	maxCandidates = 100       // how many files are tried
)

// candidate is a dependency file that could be chosen.
type candidate struct {
	path     string
	name     string   // in lower case, from the project's folder
	read     []string // it, and what it includes
	sound    bool     // it names packages
	outdated bool
}

func (r *reader) candidate(path string) candidate {
	return candidate{path: path, name: strings.ToLower(r.nameOf(path))}
}

// candidates tries the files that may be lists of packages, and gives those that are, best first.
func (r *reader) candidates(files []string) (found []candidate) {
	tried := 0
	for _, path := range files {
		c := r.candidate(path)
		promising, possible := c.looksLikeList()
		if !possible || !promising && tried >= maxCandidates/2 || tried >= maxCandidates {
			continue
		}
		if info, err := os.Stat(path); !promising && (err != nil || info.Size() > maxGuessBytes) {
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
	case usualName().MatchString(c.name), strings.HasPrefix(base, "pylock.") && extension(base) == ".toml":
		return true, true
	case !isYAML && !isListExtension(base) && extension(base) != "" && extension(base) != ".lock":
		return false, false
	case listName().MatchString(base), listName().MatchString(filepath.Dir(c.name)) && extension(base) != "":
		return true, true
	}
	return false, hintingName().MatchString(c.name) || c.depth() == 0 && extension(base) != ""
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
			slices.Contains(c.read, best.path) && !slices.Contains(best.read, c.path) && !isLock(c.path) && !isPackageFile(c.path) {
			best, reason = c, "it includes "+r.nameOf(best.path)
		}
	}
	r.Files = []string{best.path}
	r.readChosen(best.path)
	if r.listOthers(found); reason != "" {
		r.Why = fmt.Sprintf("%s was chosen, since %s.", r.nameOf(best.path), reason)
	}
	if !best.sound && slices.ContainsFunc(files, isCode) {
		r.Why = fmt.Sprintf("The code's imports were read, since no package could be read from %s.", r.nameOf(best.path))
	}
	for _, c := range found {
		if c.outdated && c.path != best.path {
			r.note("%s was not taken, since it is out of date.", r.nameOf(c.path))
		} else if !c.sound && c.path != best.path && usualName().MatchString(c.name) && c.depth() == 0 {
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
	case usualName().MatchString(c.name):
		return "it is the usual place for a project's packages"
	}
	return "its name is the most general"
}

func (r *reader) listOthers(found []candidate) {
	for _, c := range found {
		if c.sound && !slices.Contains(r.Files, c.path) {
			r.Others = append(r.Others, c.path)
		}
	}
}
