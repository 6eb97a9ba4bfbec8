package project

import (
	"path/filepath"
	"slices"
	"strings"
)

var (
	// shellWord is a word with its quoted parts, or what ends a command.
	shellWord = pattern(`(?:"[^"]*"|'[^']*'|[^\s"';&|]|&\w)+|[;&|]+`)
	quoted    = pattern(`"([^"]*)"|'([^']*)'`)
	redirect  = pattern(`^\d?[<>]`)
	installer = pattern(`^(pip[\d.]*|conda|mamba|micromamba|uv)$`)
	// launcher is what may stand before the installer.
	launcher = pattern(`^(sudo|time|env|then|do|uv|py|-m|\w+=.*|\S*python[\d.]*|[{$].*)$`)
)

// Options whose value is the next word.
var (
	pipListOptions = strings.Fields("-r --requirement -c --constraint -e --editable -i --index-url --extra-index-url -f --find-links --index --default-index")
	valueOptions   = strings.Fields(`-t --target --prefix -p -n --name --root --src --python --platform --python-version --no-binary
		--only-binary --trusted-host --progress-bar --upgrade-strategy --timeout --default-timeout --retries --proxy --cache-dir
		--log --use-feature --use-deprecated --config-settings -C --global-option --install-option --root-user-action
		--index-strategy --torch-backend --prerelease --solver --extra --group --exclude-newer --cert`)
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
	if !strings.Contains(text, "install") && !strings.Contains(text, "cd ") && !strings.Contains(text, "uv add") {
		return dir
	}
	if r.isTooLong(text, where) {
		return dir
	}
	var words []string
	before, redirected := dir, false
	for _, word := range append(shellWord().FindAllString(comment().ReplaceAllString(text, ""), -1), ";") {
		switch {
		case strings.Trim(word, ";&|") == "":
			if len(words) == 2 && words[0] == "cd" {
				dir = placeOf(words[1], dir)
			}
			r.install(words, where, dir)
			words, redirected = nil, false
		case redirect().MatchString(word) && !strings.HasPrefix(word[1:], "="):
			redirected = true
		case !redirected:
			words = append(words, quoted().ReplaceAllString(word, "$1$2"))
		}
	}
	if strings.ContainsAny(text, ";&") || !filepath.IsAbs(dir) {
		return before // a shell's cd ends with the shell
	}
	return dir
}

func (r *reader) install(words []string, where, dir string) {
	at := slices.IndexFunc(words, func(word string) bool { return word == "install" || word == "add" })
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
		case strings.ContainsAny(word, "${") && !address().MatchString(word):
			r.unreadable(word, where, "It depends on a variable, which is not filled in. Write the value in its place.")
		case isConda:
			r.add(parseConda(word, where))
		default:
			r.add(parsePip(strings.TrimSuffix(word, ","), where, dir))
		}
	}
	keepIndexesToCommand(r.Lines[start:])
}

var bundledOptions = pattern(`^-[qUvy]+([rcefi])$`)
