package project

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"metalready/probes/requirement"
)

var (
	mayInstall = pattern(`\b(pip[\d.]*|conda|mamba|micromamba|uv)\b.*\b(install|add|create)\b`)
	installer  = pattern(`^(pip[\d.]*|conda|mamba|micromamba|uv)$`)
	// launcher is what may stand before the installer.
	launcher = pattern(`^(sudo|env|uv|py|-m|\w+=.*|\S*python[\d.]*|[{$].*)$`)
)

// Options whose value is the next word.
var (
	pipListOptions = strings.Fields("-r --requirement -c --constraint -e --editable -i --index-url --extra-index-url -f --find-links --index --default-index")
	valueOptions   = strings.Fields(`-t --target --prefix -p -n --name --root --src --python --platform --python-version --no-binary
		--only-binary --trusted-host --progress-bar --upgrade-strategy --timeout --default-timeout --retries --proxy --cache-dir
		--log --use-feature --use-deprecated --config-settings -C --global-option --install-option --root-user-action
		--index-strategy --torch-backend --prerelease --solver --extra --group --exclude-newer --cert --clone`)
)

// ReadCommand reads a command of pip's, uv's or conda's that installs, with paths from dir. It gives nil for any other text.
func ReadCommand(text, dir string) *Project {
	r := newReader(dir)
	r.anywhere = true
	if r.shell(strings.TrimLeft(text, "!%$> "), "the command", dir); len(r.Lines) == 0 {
		return nil
	}
	return &r.Project
}

// shell adds what a notebook's command installs, and gives the folder in which the next one runs.
func (r *reader) shell(text, where, dir string) string {
	if !strings.Contains(text, "install") && !strings.Contains(text, "cd ") && !strings.Contains(text, "uv add") && !strings.Contains(text, " create ") {
		return dir
	}
	if r.isTooLong(text, where) {
		return dir
	}
	commands, err := shellCommands(text)
	if err != nil && mayInstall().MatchString(text) {
		r.unreadable(text, where, fmt.Sprintf("A shell cannot read this command: %v.", err))
	}
	before := dir
	for _, words := range commands {
		if len(words) == 2 && words[0] == "cd" {
			dir = requirement.PlaceOf(words[1], dir)
		}
		r.install(words, where, dir)
	}
	if len(commands) > 1 || !filepath.IsAbs(dir) {
		return before // a shell's cd ends with the shell
	}
	return dir
}

func (r *reader) install(words []string, where, dir string) {
	at := slices.IndexFunc(words, func(word string) bool { return word == "install" || word == "add" || word == "create" })
	tool := ""
	for _, word := range words[:max(at, 0)] {
		if installer().MatchString(filepath.Base(word)) {
			tool = filepath.Base(word)
		} else if tool == "" && !launcher().MatchString(word) || tool != "" && !strings.HasPrefix(word, "-") {
			return
		}
	}
	if tool == "" {
		return
	}
	isConda := tool != "uv" && !strings.HasPrefix(tool, "pip")
	start := len(r.Lines)
	for words = words[at+1:]; len(words) > 0; words = words[1:] {
		word := words[0]
		name, value, joined := strings.Cut(word, "=")
		takesValue := slices.Contains(pipListOptions, name) || slices.Contains(valueOptions, name) || name == "--channel" || name == "--file"
		if bundle := bundledOptions().FindStringSubmatch(word); bundle != nil { // such as -qr
			name, takesValue = "-"+bundle[1], true
		}
		if takesValue && !joined && len(words) > 1 {
			value, words = words[1], words[1:]
		}
		switch {
		case isConda && (name == "-c" || name == "--channel"):
			r.add(Line{Kind: Channel, Text: value, Where: where, Place: value})
		case name == "--file":
			r.include(value, Line{Text: name + " " + value, Where: where}, dir, false)
		case !isConda && takesValue && slices.Contains(pipListOptions, name):
			r.pipOption(name, value, Line{Text: name + " " + value, Where: where}, dir)
		case strings.HasPrefix(word, "-") || word == "":
		case strings.ContainsAny(word, "${") && !requirement.IsAddress(word):
			r.unreadable(word, where, requirement.ErrVariable.Error())
		case isConda:
			r.add(parseConda(word, where))
		default:
			r.add(parsePip(strings.TrimSuffix(word, ","), where, dir))
		}
	}
	keepIndexesToCommand(r.Lines[start:])
}

var bundledOptions = pattern(`^-[qUvy]+([rcefi])$`)
