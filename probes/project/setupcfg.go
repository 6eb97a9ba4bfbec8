package project

import (
	"slices"
	"strings"

	"gopkg.in/ini.v1"
)

// setupCfg reads setuptools' setup.cfg.
func (r *reader) setupCfg(file source) {
	lines := meaningfulLines(r.firstLines(file))
	text := strings.Join(lines.texts, "\n") + "\n"
	options := ini.LoadOptions{
		AllowPythonMultilineValues: true, ReaderBufferSize: len(text), AllowNonUniqueSections: true,
		IgnoreInlineComment: true, IgnoreContinuation: true,
	}
	settings, err := ini.LoadSources(options, []byte(text))
	if err != nil {
		problem, line, _ := strings.Cut(err.Error(), ": ")
		r.malformed(file, lines.find(strings.TrimSpace(line)), "INI", problem)
		return
	}
	for _, section := range settings.Sections()[1:] { // the first holds what stands before any heading
		r.misspelt(section.Name(), file.at(lines.find("["+section.Name()+"]")), "options", "options.extras_require")
		for _, key := range section.Keys() {
			r.setupSetting(section.Name(), key, file, lines)
		}
		if section.Name() == "options.extras_require" {
			r.noteLeftOut(file, "optional dependencies", section.KeyStrings())
		}
	}
}

func (r *reader) setupSetting(section string, key *ini.Key, file source, lines *iniLines) {
	name := strings.ReplaceAll(key.Name(), "-", "_")
	r.checkSetting(section, name, file.at(lines.find(key.Name())))
	for text := range strings.Lines(key.Value()) {
		text = strings.TrimSpace(text)
		line := lines.find(text)
		switch setting := section + " " + name; {
		case text == "":
		case setting == "metadata name":
			r.setName(text)
		case setting == "options python_requires":
			r.requirePython(&value{line: line, key: name, text: text}, file)
		case setting == "options install_requires":
			r.setupRequirement(text, file, line)
		}
	}
}

func (r *reader) setupRequirement(text string, file source, line int) {
	names, fromFiles := strings.CutPrefix(text, "file:")
	if !fromFiles {
		r.add(parsePip(text, file.at(line), file.dir()))
		return
	}
	for name := range strings.SplitSeq(names, ",") {
		r.include(strings.TrimSpace(name), Line{Text: text, Where: file.at(line)}, file.dir(), false)
	}
}

// checkSetting names a setting of setup.cfg that was meant to be install_requires or python_requires.
func (r *reader) checkSetting(section, key, where string) {
	switch {
	case section == "options" && r.misspelt(key, where, "install_requires", "python_requires"):
	case section == "options" && slices.Contains([]string{"requires", "requirements", "dependencies"}, key),
		section != "options" && key == "install_requires" && meant(section, "options") == "",
		section == "metadata" && key == "requires_dist":
		r.misplaced(key, where, "install_requires, under [options]")
	}
}

// iniLines knows the lines' numbers, which the library does not tell.
type iniLines struct {
	texts    []string
	numbers  []int
	at, used int // the line, and how much of it, that find has passed
}

// meaningfulLines leaves out comments and blank lines. For Python they do not end a list, as they do for the library.
func meaningfulLines(all []string) *iniLines {
	lines := &iniLines{}
	for i, line := range all {
		line = withoutComment(line)
		if text := strings.TrimSpace(line); text != "" && text[0] != ';' {
			lines.texts, lines.numbers = append(lines.texts, line), append(lines.numbers, i+1)
		}
	}
	return lines
}

// find gives the line of a text's next place, or else 1.
func (l *iniLines) find(text string) int {
	for at, used := l.at, l.used; at < len(l.texts); at, used = at+1, 0 {
		if start := strings.Index(l.texts[at][used:], text); start >= 0 {
			l.at, l.used = at, used+start+len(text)
			return l.numbers[at]
		}
	}
	return 1
}
