package project

import (
	"slices"
	"strings"

	"metalready/probes/model/spec"
	"metalready/probes/requirement"
)

var (
	option      = pattern(`^(--[a-zA-Z-]+|-[a-zA-Z])[\s=]*(.*)$`)
	laterOption = pattern(`\s+(--[a-z]|-[fiC]\s)`)
	hashes      = pattern(`(?:^|\s+)--hash[=\s]+(\S+)`)
)

// pipLine reads one line of a requirements file. Paths start from dir.
func (r *reader) pipLine(text, where, dir string) {
	var listed []string
	if strings.Contains(text, "--hash") {
		for _, match := range hashes().FindAllStringSubmatch(text, -1) {
			listed = append(listed, strings.ToLower(strings.Trim(match[1], `"'`)))
		}
		text = hashes().ReplaceAllString(text, "")
	}
	start := len(r.Lines)
	if r.isTooLong(text, where) {
		return
	}
	for text != "" && !r.isFull() {
		part := text
		if text = ""; strings.Contains(part, "-") {
			if at := laterOption().FindStringIndex(part); at != nil {
				part, text = part[:at[0]], strings.TrimSpace(part[at[0]:])
			}
		}
		if match := option().FindStringSubmatch(part); match != nil {
			r.pipOption(match[1], unquoted(match[2]), Line{Text: part, Where: where}, dir)
		} else {
			r.pipPackages(part, where, dir)
		}
	}
	if listed != nil && len(r.Lines) > start {
		r.Lines[start].Hashes = listed
	}
}

// Pip's options that a requirements file may hold, besides those that pipOption acts on.
var otherOptions = strings.Fields(`--no-binary --only-binary --prefer-binary --require-hashes --pre
	--trusted-host --use-feature --use-deprecated --config-settings -C --global-option --install-option --no-deps
	--no-build-isolation --no-cache-dir --upgrade -U --force-reinstall --index-strategy --all-releases --only-final
	--allow-external --allow-unverified --process-dependency-links --user`)

func (r *reader) pipOption(name, value string, line Line, dir string) {
	if search, isIndex := indexOptions[name]; isIndex {
		r.indexOption(name, value, line, search, dir)
		return
	}
	switch name {
	case "-r", "--requirement", "--requirements":
		r.include(value, line, dir, r.constrains)
	case "-c", "--constraint", "--constraints":
		r.include(value, line, dir, true)
	case "-e", "--editable":
		r.add(lineOf(requirement.ParseEditable(value, dir)).written(line.Text, line.Where))
	case "--no-index":
		line.Kind, line.Search = Option, spec.Search{Replaces: true}
		r.add(line)
	default:
		if line.Kind = Option; !slices.Contains(otherOptions, name) {
			line.Kind, line.Problem = Unreadable, "pip has no such option for a list of packages."
		}
		r.add(line)
	}
}

// unquoted reads an option's value as a shell would, if it starts with a quote. Any other stays
// as it is, since it may be a path of Windows or end in a marker.
func unquoted(value string) string {
	if strings.IndexAny(value, `"'`) != 0 {
		return value
	}
	commands, _ := shellCommands(value)
	if len(commands) != 1 || len(commands[0]) != 1 {
		return strings.Trim(value, `"'`)
	}
	return commands[0][0]
}
