package project

import (
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"metalready/probes/base/plainfile"
	"metalready/probes/pycode"
)

var (
	interpreter = pattern(`^(python[\d.]*|bash|sh|zsh)$`)
	starter     = pattern(`^(torchrun|accelerate|deepspeed|streamlit|gradio)$`)
	// preparation matches a command that installs or logs in, where its first word does not show that.
	preparation = pattern(`\b(pip[\d.]* |setup\.py|venv |virtualenv |ipykernel |login\b|accelerate config)`)
	// blank matches what a README leaves for its reader to fill in.
	blank = pattern(`<[\w][\w .,/|:-]*>|(^|[\s=/])(\[[A-Za-z_-][\w .,/|=-]*\]|\{[\w .,/|-]+\})|\.\.\.|…|` +
		`(?i:path[/_-]?to[/_-]|\byour[_-]|[/_]your[_-]|\bxxx+\b)|[\s=][A-Z_]*(PATH|DIR|FILE|NAME|FOLDER)\b(\s|/|$)`)
	programName = pattern(`[\w-]+\.(py|sh)\b`)
	bracketed   = pattern(`<[\w][\w .,/|:-]*>|\[[A-Za-z_-][\w .,/|=-]*\]|\{[\w .,/-]*\|[\w .,/|-]*\}`)
)

// readmeCommands gives the commands that start the project, in the README's order.
func (f entryFinder) readmeCommands() (entries []Entry) {
	for _, path := range f.files {
		if filepath.Dir(path) != f.Folder || !readmeName().MatchString(filepath.Base(path)) {
			continue
		}
		file, err := f.load(path)
		if err != nil || len(file.text) > maxInstructionBytes {
			continue
		}
		reading := readmeReading{entryFinder: f, dir: f.Folder, settings: map[string]string{}}
		for _, one := range passagesOf(file) {
			// Only Markdown marks its code in a way that is read.
			if one.isCode || plainfile.Extension(path) != ".md" {
				reading.takeLine(one.text)
			}
		}
		for _, entry := range reading.entries {
			if !slices.ContainsFunc(entries, func(other Entry) bool { return other.Label == entry.Label && other.Dir == entry.Dir }) {
				entries = append(entries, entry)
			}
		}
	}
	return entries
}

// readmeReading follows a README as someone would who types each of its lines.
type readmeReading struct {
	entryFinder
	dir      string
	settings map[string]string // by variable, the line that last set it
	entries  []Entry
}

func (r *readmeReading) takeLine(text string) {
	// Quoted, a shell takes <a model> for one word, and not for two redirections.
	var line string
	if !strings.ContainsAny(text, `'"`) {
		line = bracketed().ReplaceAllString(text, `'$0'`)
	} else {
		line = strings.NewReplacer(" <", ` \<`, "=<", `=\<`, "/<", `/\<`).Replace(text)
		line = closingAngle().ReplaceAllString(line, `$1\>`)
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil || len(r.entries) > 10*MaxEntriesOfKind {
		return
	}
	for _, statement := range file.Stmts {
		r.takeStatement(statement, line)
	}
}

var closingAngle = pattern(`(\\<[^<>]*)>`)

func (r *readmeReading) takeStatement(statement *syntax.Stmt, line string) {
	switch command := statement.Cmd.(type) {
	case *syntax.BinaryCmd: // of a pipe, the first command is the program, whose output is kept anyway
		r.takeStatement(command.X, line)
		if command.Op == syntax.AndStmt {
			r.takeStatement(command.Y, line)
		}
	case *syntax.DeclClause:
		r.takeSettings(command.Args, line)
	case *syntax.CallExpr:
		if len(command.Args) == 0 {
			r.takeSettings(command.Assigns, line)
		} else {
			r.takeCall(statement, command, line)
		}
	}
}

func textOf(node syntax.Node, line string) string {
	return line[node.Pos().Offset():node.End().Offset()]
}

func (r *readmeReading) takeSettings(settings []*syntax.Assign, line string) {
	for _, setting := range settings {
		if setting.Name != nil && setting.Value != nil {
			r.settings[setting.Name.Value] = "export " + textOf(setting, line)
		}
	}
}

func (r *readmeReading) takeCall(statement *syntax.Stmt, call *syntax.CallExpr, line string) {
	var words []string
	for _, word := range call.Args {
		words = append(words, withoutQuotes(word, line))
	}
	if len(words) > 1 && words[0] == "nohup" {
		words = words[1:]
	}
	if len(words) == 2 && words[0] == "cd" {
		r.changeFolder(words[1])
		return
	}
	text := textOf(call, line)
	for _, redirection := range statement.Redirs {
		if redirection.Op == syntax.RdrIn || redirection.Op == syntax.RdrOut && !statement.Background {
			text += " " + textOf(redirection, line)
		}
	}
	entry := Entry{Kind: ReadmeEntry, Dir: r.dir}
	if preparation().MatchString(text) || !r.startsProject(&entry, words) {
		return
	}
	before, unset := r.settingsFor(statement)
	script := strings.Join(append(before, text), "; ")
	entry.Label = strings.Join(strings.Fields(withoutAddedQuotes(text)), " ")
	if len(before) > 0 {
		entry.Label += "  # with " + strings.ReplaceAll(withoutAddedQuotes(strings.Join(before, " ")), "export ", "")
	}
	entry.Placeholders = unset || blank().MatchString(programName().ReplaceAllString(entry.Label, ""))
	if text != textOf(call, line) || needsShell(call) {
		entry.Program, entry.Args = "bash", []string{"-c", script}
	} else {
		words = append(variablesOf(call, line), words...)
		entry.Program, entry.Args = words[0], words[1:]
	}
	r.entries = append(r.entries, entry)
}

var addedQuotes = pattern(`'(<[^']*>|\[[^']*\]|\{[^']*\})'|\\([<>])`)

func withoutAddedQuotes(text string) string { return addedQuotes().ReplaceAllString(text, "$1$2") }

// variablesOf gives the words with which env sets a command's own variables, if it has any.
func variablesOf(call *syntax.CallExpr, line string) (words []string) {
	for _, setting := range call.Assigns {
		if setting.Value != nil {
			words = append(words, setting.Name.Value+"="+withoutQuotes(setting.Value, line))
		}
	}
	if words == nil {
		return nil
	}
	return append([]string{"env"}, words...)
}

// changeFolder follows a cd within the project. Any other, such as that into the fresh clone, leads to its top.
func (r *readmeReading) changeFolder(name string) {
	for _, from := range []string{r.dir, r.Folder, filepath.Dir(r.Folder)} {
		if dir := filepath.Join(from, name); plainfile.Within(r.Folder, dir) && exists(dir) {
			r.dir = dir
			return
		}
	}
	r.dir = r.Folder
}

// startsProject reports whether the words start code of the project's, and notes what that needs.
func (r *readmeReading) startsProject(entry *Entry, words []string) bool {
	first := words[0]
	isLaunched := interpreter().MatchString(first) || starter().MatchString(first)
	for i, word := range words {
		if i > 0 && !isLaunched {
			break
		}
		names := []string{word}
		if i > 0 && words[i-1] == "-m" {
			module := strings.ReplaceAll(word, ".", "/")
			names = []string{module + ".py", module + "/__main__.py"}
		} else if !isCode(word) && !isShellScript(word) || i == 0 && !strings.HasPrefix(word, "./") {
			continue
		}
		if dir, path := r.findFile(names); path != "" {
			entry.Dir, r.inReadme[path] = dir, true
			r.noteStart(entry, path)
			return !installScript().MatchString(filepath.Base(path))
		}
	}
	if len(words) > 2 && words[1] == "-m" && isLaunched {
		return r.isProgramOfPackage(words[2]) && !strings.HasPrefix(words[2], "torch.")
	}
	hasOption := slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, "--") })
	return !isLaunched && hasOption && r.isProgramOfPackage(first)
}

// findFile gives the project's file with one of these names, and the folder from which it is so
// named. READMEs often leave out a cd, or the way back from one.
func (r *readmeReading) findFile(names []string) (dir, path string) {
	for _, name := range names {
		for _, dir := range []string{r.dir, r.Folder} {
			if path := filepath.Join(dir, name); slices.Contains(r.files, path) {
				return dir, path
			}
		}
		ending := "/" + filepath.Clean(name)
		matches := slices.DeleteFunc(slices.Clone(r.files), func(path string) bool { return !strings.HasSuffix(path[len(r.Folder):], ending) })
		if len(matches) == 1 {
			return strings.TrimSuffix(matches[0], ending), matches[0]
		}
	}
	return "", ""
}

var programsPackage = pattern(`^([A-Za-z]\w*)([.-][\w.-]+)?$`)

// isProgramOfPackage reports whether a command, such as fairseq-train, is named after the project or a package that it imports.
func (r *readmeReading) isProgramOfPackage(command string) bool {
	match := programsPackage().FindStringSubmatch(command)
	if match == nil || isCode(command) || match[1] == "git" || match[1] == "docker" {
		return false
	}
	isImported := slices.ContainsFunc(r.Code.Imports, func(m pycode.Module) bool { return pycode.Top(m.Name) == match[1] })
	return isImported || exists(filepath.Join(r.Folder, match[1], "__init__.py")) || exists(filepath.Join(r.Folder, "src", match[1], "__init__.py"))
}

// settingsFor gives the README's earlier lines that set the variables of a command, and whether any is left unset.
func (r *readmeReading) settingsFor(command syntax.Node) (lines []string, unset bool) {
	seen := map[string]bool{"HOME": true, "PWD": true, "PATH": true, "PYTHONPATH": true, "USER": true}
	var visit func(node syntax.Node)
	visit = func(node syntax.Node) {
		for part := range syntax.Preorder(node) {
			variable, ok := part.(*syntax.ParamExp)
			if !ok || variable.Param == nil || seen[variable.Param.Value] {
				continue
			}
			seen[variable.Param.Value] = true
			setting, isSet := r.settings[variable.Param.Value]
			if parsed, err := syntax.NewParser().Parse(strings.NewReader(setting), ""); isSet && err == nil {
				visit(parsed)
				lines = append(lines, setting)
			} else {
				unset = true
			}
		}
	}
	visit(command)
	return lines, unset
}

// needsShell reports whether a command has anything that only a shell expands.
func needsShell(call *syntax.CallExpr) bool {
	for node := range syntax.Preorder(call) {
		switch node := node.(type) {
		case *syntax.ParamExp, *syntax.CmdSubst, *syntax.ArithmExp, *syntax.ProcSubst:
			return true
		case *syntax.Lit:
			if strings.Contains(node.Value, "*") || strings.HasPrefix(node.Value, "~") {
				return true
			}
		}
	}
	return false
}
