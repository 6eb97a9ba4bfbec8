package project

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"metalready/probes/known"
	"metalready/probes/pep508"
	"metalready/probes/pycode"
)

const (
	maxInstructionFiles = 12
	maxInstructionBytes = 1 << 20
)

var (
	readmeName    = pattern(`(?i)^(read_?me|install(ation)?|setup|getting.?started)(\.(md|markdown|rst|txt))?$`)
	installScript = pattern(`(?i)^(.*[_-])?(install|setup|env|environment|requirements)([_-](all|env|environment|conda|pip|deps|dependenc\w+|requirements|packages))?\.(sh|bash)$`)
	dockerfile    = pattern(`(?i)^dockerfile$`)
)

// passage is a piece of a README, a setup script or a Dockerfile.
type passage struct {
	text, where string
	isCode      bool // its author has marked it as something to run
}

// instructions gathers what a project tells its users to install.
type instructions struct {
	*Project
	imported map[string]string // the packages that its code imports, by each word for them
	taken    map[string]bool   // the packages that have their line, or are to have none
	hasList  bool
}

// ReadInstructions adds what the project's README, setup scripts and Dockerfile say to install.
// They are looser than a dependency file, so beside one they only fill its gaps.
func (p *Project) ReadInstructions() {
	if isCatchAll(p.Folder) || len(p.codeFiles) == 0 || !p.isWholeFolder {
		return
	}
	in := instructions{Project: p, imported: p.importedPackages(), taken: map[string]bool{pep508.Normalize(p.Name): true}}
	in.hasList = len(p.Files) > 0 && !slices.ContainsFunc(p.Lines, func(l Line) bool { return l.Kind == Import })
	for _, line := range p.Lines {
		if line.isPackage() && (line.Specifier != "" || line.Kind == Direct) {
			in.taken[packageOf(line)] = true
		}
	}
	var passages []passage
	for _, file := range instructionFiles(p.Folder) {
		found := passagesOf(file)
		in.takeCommands(found, file.dir())
		passages = append(passages, found...)
	}
	for _, one := range passages {
		in.takeProse(one)
	}
}

// instructionFiles reads those of the folder, and then of the folders above it in its repository.
func instructionFiles(folder string) (files []source) {
	top := cmp.Or(repositoryAround(folder), folder)
	r := newReader(top)
	folders := []string{folder, filepath.Join(folder, "docker"), filepath.Join(folder, "scripts"), filepath.Join(folder, "docs")}
	for dir := folder; dir != top; dir = filepath.Dir(dir) {
		folders = append(folders, filepath.Dir(dir))
	}
	for _, dir := range folders {
		entries, _ := listFolder(dir, MaxEntries, dir == folder) // most of these are not there
		for _, kind := range []func() *regexp.Regexp{readmeName, installScript, dockerfile} {
			for _, entry := range entries {
				if len(files) == maxInstructionFiles || !kind().MatchString(entry.Name()) {
					continue
				}
				file, err := r.load(filepath.Join(dir, entry.Name()))
				if err == nil && len(file.text) <= maxInstructionBytes {
					file.name = newReader(folder).nameOf(file.path)
					files = append(files, file)
				}
			}
		}
	}
	return files
}

func (p *Project) importedPackages() map[string]string {
	packages := map[string]string{}
	for _, module := range p.Code.Imports {
		if name, _ := known.Provider(module.Name); name != "" {
			packages[name], packages[pep508.Normalize(pycode.Top(module.Name))] = name, name
			packages[known.CondaName(name)] = name
		}
	}
	return packages
}

// packageOf gives the name under which pip knows what a line installs.
func packageOf(line Line) string {
	if line.Kind == Conda {
		return cmp.Or(known.DistributionName(line.Name), line.Name)
	}
	return known.RealName(line.Name)
}

func (in *instructions) takeCommands(passages []passage, dir string) {
	for _, one := range passages {
		r := newReader(in.Folder)
		// Instructions are meant to be followed from the project's folder, unless the list is beside them.
		r.shell(one.text, one.where, cmp.Or(folderWithList(one.text, dir), in.Folder))
		in.hint(seriesOf(strings.TrimLeft(r.Python, "=~")), one.where)
		var packages, indexes []Line
		for _, line := range r.Lines {
			switch {
			case line.Kind == Index:
				indexes = append(indexes, line)
			case line.isPackage() && in.wants(line, one):
				packages, in.taken[packageOf(line)] = append(packages, line), line.Specifier != "" || line.Kind == Direct
			}
		}
		if len(packages) > 0 {
			in.Lines = slices.Concat(in.Lines, indexes, packages)
			in.noteInstructions(one.where)
		}
	}
}

var listOption = pattern(`\s-r\s*(\S+)`)

func folderWithList(command, dir string) string {
	if match := listOption().FindStringSubmatch(command); match != nil && exists(filepath.Join(dir, match[1])) {
		return dir
	}
	return ""
}

// wants judges a package of a command. Of several ways to install one, the first holds.
func (in *instructions) wants(line Line, command passage) bool {
	name := packageOf(line)
	_, isImported := in.imported[name]
	isRepeated := slices.ContainsFunc(in.Lines, func(l Line) bool {
		return l.isPackage() && (name != "" && packageOf(l) == name && line.Specifier == "" || l.Kind == Direct && l.Place == line.Place)
	})
	isIncluded := line.Where != command.where
	switch {
	case in.taken[name] && name != "", isRepeated, name == "python", name == "pip", in.hasOwnModule(name):
		return false
	case line.Kind == Direct && filepath.IsAbs(line.Place):
		return false // such a path is the project itself, or lies wherever the reader has gone meanwhile
	case isIncluded && (developers().MatchString(line.Where) || otherMachines().MatchString(line.Where)):
		return false
	case isImported:
		return true
	}
	return command.isCode && !in.hasList && !placeholder().MatchString(name)
}

var placeholder = pattern(`^(your|my|some|package|requirements?|xxx+)(-|$)`)

// hasOwnModule reports whether a name is the project's own, so that the index's package would hide its code.
func (in *instructions) hasOwnModule(name string) bool {
	_, isImported := in.imported[name]
	module := strings.ReplaceAll(name, "-", "_")
	return name != "" && !isImported && (exists(filepath.Join(in.Folder, module, "__init__.py")) || exists(filepath.Join(in.Folder, "src", module)))
}

// hint takes the first Python that instructions name, unless a file that tools read has named one.
func (in *instructions) hint(series, where string) {
	if series != "" && (in.Python == "" || in.PythonIs == LastRun) {
		in.Python, in.PythonIs, in.PythonFrom = series, Mentioned, where
	}
}

func (in *instructions) noteInstructions(where string) {
	name, _, _ := strings.Cut(where, ", line ")
	if path := filepath.Join(in.Folder, name); !slices.Contains(in.Instructions, path) {
		in.Instructions = append(in.Instructions, path)
	}
}
