package project

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"metalready/probes/base/plainfile"
	"metalready/probes/model/report"
)

// Limits. docs/project-files.md states them too.
const (
	MaxFileBytes     = 16 << 20  // of a dependency file or a script
	MaxNotebookBytes = 64 << 20  // a notebook holds its pictures
	MaxLines         = 20_000    // entries in all of a project's dependency files
	MaxLineBytes     = 8 << 10   // of one entry, less its hashes
	MaxIncludeDepth  = 10        // includes within includes
	MaxIncludes      = 200       // files that one choice may bring in
	MaxEntries       = 100_000   // names of files and folders that are looked at
	MaxCodeFiles     = 5_000     // scripts and notebooks that are scanned
	MaxCodeBytes     = 256 << 20 // in all of those
)

const whatToGive = "Give a project's folder, a file such as requirements.txt, environment.yml or " +
	"pyproject.toml, a script or a notebook."

// Read reads one folder, or files: dependency files, scripts and notebooks. Its error is a
// *report.Problem, and means that nothing could be made of them.
func Read(paths ...string) (*Project, error) {
	paths, isFolder, err := locate(paths)
	if err != nil {
		return nil, err
	}
	if isFolder {
		return readFolder(paths[0])
	}
	r := newReader(folderOf(paths))
	if err := r.readNamed(paths); err != nil {
		return nil, err
	}
	if (isCatchAll(r.Folder) || len(paths) == 1 && len(r.scripts) == 1) && !r.ownName {
		r.Name = plainfile.Stem(paths[0])
	}
	r.lookAround()
	return r.finish(paths[0])
}

// ReadList reads one dependency file, and looks at nothing else in its folder. Since the user
// vouches for the file, its includes may leave that folder. An empty list is no error.
func ReadList(path string) (*Project, error) {
	paths, isFolder, err := locate([]string{path})
	if err != nil {
		return nil, err
	}
	if isFolder {
		return nil, report.BadRequest(path+" is a folder, not a list of packages", "Give a file such as requirements.txt.")
	}
	r := newReader(folderOf(paths))
	r.anywhere = true
	if err := r.readNamed(paths); err != nil {
		return nil, err
	}
	r.listUnreadLines()
	return &r.Project, nil
}

// locate makes paths absolute, and drops repeats.
func locate(given []string) (paths []string, isFolder bool, err error) {
	if len(given) == 0 || slices.Contains(given, "") {
		return nil, false, report.BadRequest("No project was named", whatToGive)
	}
	for _, path := range given {
		absolute, _ := filepath.Abs(path)
		absolute = cmp.Or(evicted(absolute), absolute)
		info, err := os.Stat(absolute)
		if err != nil {
			return nil, false, report.BadRequest(path+" "+whyNot(absolute, err).Error(), whatToGive)
		}
		if isFolder = isFolder || info.IsDir(); !slices.Contains(paths, absolute) {
			paths = append(paths, absolute)
		}
	}
	if isFolder && len(paths) > 1 {
		return nil, false, report.BadRequest("A folder cannot be read together with other folders or files",
			"Give one folder, or only files.")
	}
	return paths, isFolder, nil
}

func readFolder(folder string) (*Project, error) {
	r := newReader(folder)
	files, err := r.walk()
	if err != nil {
		return nil, report.BadRequest(folder+" "+whyNot(folder, err).Error(), whatToGive)
	}
	r.isWholeFolder = true
	r.choose(files)
	isKnownByCode := !r.hasPackages()
	r.readCode(files)
	if isKnownByCode {
		r.countGaps()
	}
	return r.finish(folder)
}

// readNamed reads the files that the user gave.
func (r *reader) readNamed(paths []string) error {
	for _, path := range paths {
		r.named = append(r.named, resolved(path))
	}
	for _, path := range paths {
		file, err := r.load(path)
		if err != nil {
			return report.BadRequest(path+" "+err.Error(), whatToGive)
		}
		r.Files = append(r.Files, path)
		parse, start := parserOf(file), len(r.Lines)
		if parse == nil {
			r.scripts = append(r.scripts, path)
			continue
		}
		r.parse(file, parse)
		if promising, _ := r.candidate(path).looksLikeList(); !promising && !r.anywhere && isMostlyUnreadable(r.Lines[start:]) {
			return report.BadRequest(fmt.Sprintf("%s is not a list of packages, or most of its lines cannot be read. %s",
				path, firstProblem(r.Lines[start:])), whatToGive)
		}
	}
	r.readScripts()
	return nil
}

// lookAround adds, to files that the user gave, the other choices and the code beside them.
func (r *reader) lookAround() {
	if len(r.scripts) == len(r.Files) {
		return
	}
	if isCatchAll(r.Folder) {
		r.note("The code in %s was not looked at, since that folder holds more than one project.", r.Folder)
		return
	}
	files, _ := r.walk() // the named files were read, so a folder that cannot be listed is no reason to stop
	r.listOthers(r.candidates(files))
	if len(r.scripts) == 0 {
		r.readCode(files)
	}
}

func (r *reader) finish(given string) (*Project, error) {
	if !r.hasPackages() && !r.hasCode && r.Python == "" {
		title := given + " has no list of packages, and no Python code"
		if problem := firstProblem(r.Lines); problem != "" {
			title = fmt.Sprintf("No package could be read from %s. %s", given, problem)
		} else if len(r.Unread) > 0 {
			title = fmt.Sprintf("No package could be read from %s. %s", given, strings.TrimSuffix(r.Unread[0], "."))
		} else if len(r.Files) > 0 {
			title = given + " names no packages"
		}
		return nil, report.BadRequest(title, whatToGive)
	}
	if r.Python != "" {
		r.PythonFrom = "its code"
		if len(r.Files) > 0 {
			r.PythonFrom = r.nameOf(r.Files[0])
		}
	}
	if !isCatchAll(r.Folder) {
		r.describePackage()
		r.takePythonBeside()
	}
	if r.Python == "" && r.lastRun != nil {
		r.Python, r.PythonIs, r.PythonFrom = seriesOf(r.lastRun.Python), LastRun, r.lastRun.Name
	}
	r.listUnreadLines()
	return &r.Project, nil
}

func firstProblem(lines []Line) string {
	if at := slices.IndexFunc(lines, Line.isUnreadable); at >= 0 {
		return strings.TrimSuffix(lines[at].fault(), ".")
	}
	return ""
}

// isMostlyUnreadable tells prose, in which a heading may pass for a package, from a list.
func isMostlyUnreadable(lines []Line) bool {
	return len(slices.DeleteFunc(slices.Clone(lines), Line.isUnreadable))*2 < len(lines)
}
