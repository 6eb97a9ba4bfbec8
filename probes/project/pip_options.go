package project

import (
	"slices"
	"strings"
)

var (
	option      = pattern(`^(--[a-zA-Z-]+|-[a-zA-Z])[\s=]*(.*)$`)
	laterOption = pattern(`\s+(--[a-z]|-[fiC]\s)`)
	hashes      = pattern(`(^|\s+)--hash[=\s]+\S+`)
)

// pipLine reads one line of a requirements file. Paths start from dir.
func (r *reader) pipLine(text, where, dir string) {
	if strings.Contains(text, "--hash") {
		text = hashes().ReplaceAllString(text, "")
	}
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
			r.pipOption(match[1], strings.Trim(match[2], `"'`), Line{Text: part, Where: where}, dir)
		} else {
			r.pipPackages(part, where, dir)
		}
	}
}

// Pip's options that a requirements file may hold, besides those that pipOption acts on.
var otherOptions = strings.Fields(`--no-index --no-binary --only-binary --prefer-binary --require-hashes --pre
	--trusted-host --use-feature --use-deprecated --config-settings -C --global-option --install-option --no-deps
	--no-build-isolation --no-cache-dir --upgrade -U --force-reinstall --index-strategy --all-releases --only-final
	--allow-external --allow-unverified --process-dependency-links --user`)

func (r *reader) pipOption(name, value string, line Line, dir string) {
	switch name {
	case "-r", "--requirement", "--requirements":
		r.include(value, line, dir, r.constrains)
	case "-c", "--constraint", "--constraints":
		r.include(value, line, dir, true)
	case "-e", "--editable":
		direct := parseDirect(value, dir, true)
		direct.Text, direct.Where = line.Text, line.Where
		r.add(direct)
	case "-i", "--index-url", "--extra-index-url", "-f", "--find-links", "--index", "--default-index":
		if value == "" {
			r.unreadable(line.Text, line.Where, name+" needs an address after it.")
			return
		}
		line.Kind, line.Place = Index, placeOf(value, dir)
		r.add(line)
	default:
		if line.Kind = Option; !slices.Contains(otherOptions, name) {
			line.Kind, line.Problem = Unreadable, "pip has no such option for a list of packages."
		}
		r.add(line)
	}
}
