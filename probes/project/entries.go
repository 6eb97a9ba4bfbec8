package project

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"metalready/probes/base/plainfile"
	"metalready/probes/pycode"
)

// EntryKind says where an entry was found.
type EntryKind string

// Kinds of entries. A shell script is a script.
const (
	ScriptEntry   EntryKind = "script"
	NotebookEntry EntryKind = "notebook"
	ReadmeEntry   EntryKind = "readme"
)

// MaxEntriesOfKind bounds the entries of each kind.
const MaxEntriesOfKind = 30

// Entry is one way to start a project.
type Entry struct {
	Kind    EntryKind
	Label   string // a file's name within the project, or the whole command
	Program string // a file's absolute path, or a command's first word
	Args    []string
	Dir     string // absolute; where it is meant to run

	NeedsCUDA, NeedsTF1 bool
	// Placeholders says that the user has to fill something in, such as <model> or path/to/data.
	Placeholders bool
}

// Entries lists what can be run in a project's folder: its README's commands, then its scripts,
// then its notebooks, each the likeliest first. A folder such as Downloads is no project, and has none.
func Entries(folder string) []Entry {
	folder, _ = filepath.Abs(folder)
	if isCatchAll(folder) {
		return nil
	}
	r := newReader(folder)
	files, _ := r.walk() // a folder that cannot be listed has nothing to run
	r.readCode(files)
	finder := entryFinder{reader: r, files: files, reach: r.Code.Reaches(), inReadme: map[string]bool{}, startedFrom: map[string]string{}}
	commands := finder.readmeCommands()
	slices.SortStableFunc(commands, func(a, b Entry) int { return falseFirst(a.Placeholders, b.Placeholders) })
	ranked := slices.Concat(finder.shellScripts(), finder.pythonPrograms())
	slices.SortStableFunc(ranked, compareEntries)
	for _, one := range ranked {
		commands = append(commands, one.Entry)
	}
	var entries []Entry
	counts := map[EntryKind]int{}
	for _, entry := range commands {
		counts[entry.Kind]++
		if counts[entry.Kind] <= MaxEntriesOfKind {
			entries = append(entries, entry)
		}
	}
	return entries
}

type entryFinder struct {
	*reader
	files    []string
	reach    func(path string) pycode.Reach
	inReadme map[string]bool // the files that its commands start
	// startedFrom gives, for a folder of scripts, the one in which the project's own commands start them.
	startedFrom map[string]string
}

// rankedEntry is a file's entry, with what speaks for it.
type rankedEntry struct {
	Entry
	inReadme, isModuleToo bool
}

var mainName = pattern(`(?i)(^|[_.-])(main|train(ing)?|run|fine_?tune|pretrain|demo|app)([_.-]|$)`)

func compareEntries(a, b rankedEntry) int {
	isMain := func(e rankedEntry) bool { return mainName().MatchString(filepath.Base(e.Label)) }
	return cmp.Or(
		falseFirst(a.Kind == NotebookEntry, b.Kind == NotebookEntry),
		falseFirst(!a.inReadme, !b.inReadme),
		falseFirst(a.isModuleToo, b.isModuleToo),
		falseFirst(!isMain(a), !isMain(b)),
		cmp.Compare(strings.Count(a.Label, "/"), strings.Count(b.Label, "/")),
		strings.Compare(a.Label, b.Label),
	)
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

func (f entryFinder) pythonPrograms() (entries []rankedEntry) {
	for _, program := range f.Code.Runnables() {
		entry := Entry{Kind: ScriptEntry, Label: program.Name, Program: program.Path, Dir: f.folderFor(program)}
		switch {
		case isNotebook(program.Path):
			entry.Kind, entry.Dir = NotebookEntry, filepath.Dir(program.Path)
		case program.Module != "":
			entry.Program, entry.Args, entry.Dir = "python", []string{"-m", program.Module}, f.Folder
		}
		f.noteStart(&entry, program.Path)
		entries = append(entries, rankedEntry{Entry: entry, inReadme: f.inReadme[program.Path], isModuleToo: program.IsImported})
	}
	return entries
}

// folderFor gives where a script is meant to run.
func (f entryFinder) folderFor(program pycode.Runnable) string {
	own := filepath.Dir(program.Path)
	if dir := f.startedFrom[own]; dir != "" {
		return dir
	}
	if program.LooksUp || exists(filepath.Join(own, "README.md")) || exists(filepath.Join(own, "requirements.txt")) {
		return own
	}
	return f.Folder
}

func isShellScript(path string) bool {
	return slices.Contains([]string{".sh", ".bash", ".zsh"}, plainfile.Extension(path))
}

func (f entryFinder) shellScripts() (entries []rankedEntry) {
	for _, path := range f.files {
		if !isShellScript(path) || installScript().MatchString(filepath.Base(path)) || len(entries) == MaxCodeFiles {
			continue
		}
		entry := Entry{Kind: ScriptEntry, Label: f.nameOf(path), Program: path}
		entry.Dir, _ = f.startedBy(path)
		f.noteStart(&entry, path)
		entries = append(entries, rankedEntry{Entry: entry, inReadme: f.inReadme[path]})
	}
	return entries
}

var pythonFileName = pattern(`[\w./-]+\.py\b`)

// startedBy gives the Python files that a shell script names, and the folder from which it names them.
func (f entryFinder) startedBy(script string) (dir string, started []string) {
	file, _ := f.load(script) // one that cannot be read names none
	names := pythonFileName().FindAllString(file.text, 100)
	for dir := filepath.Dir(script); plainfile.Within(f.Folder, dir) && dir != "/"; dir = filepath.Dir(dir) {
		for _, name := range names {
			if path := filepath.Join(dir, name); exists(path) {
				started = append(started, path)
			}
		}
		if started != nil {
			return dir, started
		}
	}
	return f.Folder, nil
}

// noteStart takes that an entry starts one of the project's files, and adds what that needs.
func (f entryFinder) noteStart(entry *Entry, path string) {
	started := []string{path}
	if isShellScript(path) {
		_, started = f.startedBy(path)
	}
	for _, file := range started {
		if folder := filepath.Dir(file); entry.Program != file && f.startedFrom[folder] == "" {
			f.startedFrom[folder] = entry.Dir
		}
		reach := f.reach(file)
		entry.NeedsCUDA, entry.NeedsTF1 = entry.NeedsCUDA || reach.CUDA, entry.NeedsTF1 || reach.TensorFlow1
	}
}
