package project

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"metalready/probes/base/plainfile"
)

const (
	maxListDepth  = 2         // how many folders down a dependency file is looked for
	maxGuessBytes = 256 << 10 // a larger file with an unlikely name is data
	maxCandidates = 100       // how many files are tried
)

// candidate is a dependency file that could be chosen.
type candidate struct {
	path        string
	naming      naming
	name        string   // in lower case, from the project's folder
	read        []string // it, and what it includes
	sound       bool     // it names packages
	outdated    bool
	exported    bool   // `metalready export` wrote it
	unavailable bool   // its content could not be had, as when it is only in iCloud
	fault       string // the first thing in it that could not be read
}

func (r *reader) candidate(path string) candidate {
	name := plainName(strings.ToLower(r.nameOf(path)))
	return candidate{path: path, name: name, naming: namingOf(name)}
}

// candidates tries the files that may be lists of packages, and gives those that are, best first.
func (r *reader) candidates(files []string) (found []candidate) {
	tried := 0
	for _, path := range slices.Concat(files, r.linksOut) {
		c := r.candidate(path)
		promising, possible := c.looksLikeList()
		if promising && tried >= maxCandidates {
			r.noteGap("Only the %d dependency files nearest the top were looked at.", maxCandidates)
			break
		}
		if !possible || !promising && tried >= maxCandidates/2 {
			continue
		}
		info, err := os.Stat(path)
		if !promising && isInCloud(path, err) {
			r.noteGap("%s %v.", r.nameOf(path), errInCloud)
		}
		if !promising && (err != nil || info.Size() > maxGuessBytes) {
			continue
		}
		tried++
		trial := c.try(r.Folder)
		// Any text has lines that could be names of packages, so an unlikely name needs better proof.
		promising = promising || trial.isMalformed && hintingName().MatchString(filepath.Base(c.name))
		if promising && (len(trial.Lines) > 0 || c.fault != "") || trial.isMostlyVersions() || r.isRichList(path) {
			found = append(found, c)
		}
	}
	slices.SortStableFunc(found, func(a, b candidate) int { return slices.Compare(a.rank(), b.rank()) })
	return found
}

// exportMark starts the environment.yml that any release exports.
const exportMark = "# MetalReady's "

// try reads the file apart from the project, to learn what it is.
func (c *candidate) try(folder string) *reader {
	trial := newReader(folder)
	file, err := trial.readChosen(c.path)
	c.read, c.sound, c.outdated = trial.Read, trial.hasPackages(), trial.outdated
	c.exported, c.unavailable = strings.HasPrefix(file.text, exportMark), errors.As(err, &unavailableError{})
	if trial.listUnreadLines(); len(trial.Unread) > 0 {
		c.fault = trial.Unread[0]
	}
	return trial
}

func (c candidate) looksLikeList() (promising, possible bool) {
	base := filepath.Base(c.name)
	switch {
	case strings.Count(c.name, "/") > maxListDepth || strings.Contains(base, "constraint") || strings.Contains(base, "override"):
		return false, false
	case c.naming.isUsual, c.naming.isLock:
		return true, true
	case c.naming.read == nil && plainfile.Extension(base) != "":
		return false, false
	case listName().MatchString(base), listName().MatchString(filepath.Dir(c.name)) && plainfile.Extension(base) != "":
		return true, true
	}
	return false, hintingName().MatchString(c.name) || c.depth() == 0 && plainfile.Extension(base) != ""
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
// It gives what load gave.
func (r *reader) readChosen(path string) (source, error) {
	file, err := r.load(path)
	if err != nil {
		r.remember(path)
		r.unreadable(r.nameOf(path), r.nameOf(path), fmt.Sprintf("%s %v.", r.nameOf(path), err))
	} else if parse := parserOf(file); parse != nil {
		r.parse(file, parse)
	}
	return file, err
}

// choose reads the best of the folder's dependency files, if it has one.
func (r *reader) choose(files []string) {
	all := r.candidates(files)
	// An export tells of an environment that was made from the project, so it does not speak for the project.
	found := slices.DeleteFunc(slices.Clone(all), func(c candidate) bool { return c.exported || r.isForAnOldPart(c, files) })
	if len(found) == 0 && !slices.ContainsFunc(files, isCode) {
		found = all
	}
	r.findParts(found, files)
	if len(found) > 0 {
		r.chooseAmong(found, files)
	}
	r.listOthers(all)
}

func (r *reader) chooseAmong(found []candidate, files []string) {
	best := found[0]
	if best.audience() == forDevelopers && slices.ContainsFunc(files, isCode) {
		r.Why = fmt.Sprintf("The code's imports were read, since %s is not for running the project.", r.nameOf(best.path))
		r.tellOfRivals(best, found)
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
	_, _ = r.readChosen(best.path) // a fault has become a line
	if reason != "" {
		r.Why = fmt.Sprintf("%s was chosen, since %s.", r.nameOf(best.path), reason)
	}
	if !best.sound && slices.ContainsFunc(files, isCode) {
		r.Why = fmt.Sprintf("The code's imports were read, since no package could be read from %s.", r.nameOf(best.path))
	}
	r.tellOfRivals(best, found)
}

// tellOfRivals names the files that lost by a fault. One that would else have won counts as unread.
func (r *reader) tellOfRivals(best candidate, found []candidate) {
	for _, c := range found {
		switch {
		case slices.Contains(r.Read, c.path) && !c.outdated, c.path == best.path:
		case c.outdated:
			r.note("%s was not taken, since it is out of date.", r.nameOf(c.path))
		case c.sound, c.audience() == forDevelopers:
		case c.fault != "" && slices.Compare(c.rankIfSound(), best.rankIfSound()) < 0:
			r.unread("%s", c.fault)
		case c.fault != "" && c.depth() == 0:
			r.note("%s", c.fault)
		case c.naming.isUsual && c.depth() == 0:
			r.note("No package could be read from %s.", r.nameOf(c.path))
		}
	}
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
	case c.naming.isUsual:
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
