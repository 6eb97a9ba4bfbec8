package project

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"metalready/probes/plaintext"
	"metalready/probes/requirement"
)

var (
	quotedOrComment = pattern(`"[^"]*"|'[^']*'|(^|\s)#.*`)
	// condaExport is a line of `conda list --export`, or the heading that it writes.
	condaExport = pattern(`(?m)^(# \$ conda create |@EXPLICIT|[\w.-]+=[\w.!+*]+=[\w.*]+[ \t]*$)`)
	condaPin    = pattern(`(?m)^[\w.-]+=\d`)
	tableHead   = pattern(`(?m)^(# *Name +Version +Build|Package[ \t]+Version)\b.*$`)
	tableRule   = pattern(`^-+([ \t]+-+)+$`)
	// tableRow is a name and a version, then perhaps a build's number and a folder.
	tableRow = pattern(`^\S+\s+\d\S*(\s+\d\S*)?(\s+\S*[/\\].*)?$`)
)

// requirements reads pip's format, and the lists that pip and conda print.
func (r *reader) requirements(file source) {
	read := r.pipLine
	start := file.start()
	if head := tableHead().FindString(start); strings.HasPrefix(head, "#") {
		read = r.condaRow
	} else if head != "" {
		read = r.pipRow
	} else if isCondaList(start) {
		read = r.condaListLine
	}
	words := proseIn(file.text)
	lines := words.lines
	var headings []string
	for i, line := range lines {
		if r.isFull() {
			break
		}
		switch doubt := words.doubt(i); {
		case tableHead().MatchString(line.text), tableRule().MatchString(line.text):
		case words.isHeading(i):
			if !underline().MatchString(line.text) {
				headings = append(headings, line.text)
			}
		case doubt != "":
			r.unreadable(line.text, file.at(line.first), doubt)
		default:
			read(line.text, file.at(line.first), file.dir())
		}
	}
	if len(headings) > 0 && r.isOwn(file.path) {
		r.note("These lines of %s are headings, and were passed over: %s.", file.name, plaintext.Excerpt(strings.Join(headings, ", ")))
	}
	if len(lines) > maxListLines {
		r.unread("Only the first %d lines of %s were read.", len(lines), file.name)
	}
}

// maxListLines leaves room for lines that are no entries.
const maxListLines = 2 * MaxLines

// listLines stops once it has more than maxListLines.
func listLines(text string) (lines []listLine) {
	var line strings.Builder
	number, first := 0, 1
	for part := range strings.SplitSeq(text+"\n", "\n") {
		number++
		part, continued := strings.CutSuffix(strings.TrimRight(withoutComment(part), " \t"), `\`)
		if line.WriteString(part); continued {
			continue
		}
		if text := strings.TrimSpace(line.String()); text != "" {
			lines = append(lines, listLine{text, first, number})
		}
		if len(lines) > maxListLines {
			break
		}
		line.Reset()
		first = number + 1
	}
	return lines
}

// withoutComment leaves a # that stands between quotes, as in -e './HW #2'.
func withoutComment(line string) string {
	if !strings.Contains(line, "#") {
		return line
	}
	for _, at := range quotedOrComment().FindAllStringSubmatchIndex(line, -1) {
		if at[2] >= 0 {
			return line[:at[0]]
		}
	}
	return line
}

// isCondaList tells a list of conda's from one of pip's into which a line of conda's strayed.
func isCondaList(text string) bool {
	found := condaExport().FindAllString(text, MaxLines)
	pips := strings.Count(text, "==")
	return len(found) > 0 && (strings.ContainsAny(found[0][:1], "#@") || len(found) > pips) ||
		len(condaPin().FindAllString(text, MaxLines)) > pips+2
}

// pipPackages reads one package, or several on one line.
func (r *reader) pipPackages(text, where, dir string) {
	lines := []Line{parsePip(text, where, dir)}
	if lines[0].Kind == Unreadable {
		if several := severalPackages(text, where, dir); several != nil {
			lines = several
		}
	}
	for _, line := range lines {
		r.add(line)
	}
}

// include follows -r or -c.
func (r *reader) include(target string, line Line, dir string, constrains bool) {
	file, problem := r.loadIncluded(target, dir)
	if problem != "" {
		r.unreadable(line.Text, line.Where, problem)
		return
	}
	line.Kind = Option
	r.add(line)
	start, before := len(r.Lines), r.constrains
	r.constrains = constrains
	r.parse(file, (*reader).requirements)
	r.constrains = before
	// A file from elsewhere that is no list of packages may be anything, so none of it is shown.
	if at := slices.IndexFunc(r.Lines[start:], Line.isUnreadable); at >= 0 && !r.isOwn(file.path) {
		where := r.Lines[start+at].Where
		r.Lines = r.Lines[:start-1]
		r.unreadable(line.Text, line.Where, fmt.Sprintf("%s cannot be read as a package.", where))
	}
}

func (r *reader) loadIncluded(target, dir string) (file source, problem string) {
	path := requirement.PlaceOf(target, dir)
	switch {
	case target == "":
		return file, "The name of the file to include is missing."
	case !filepath.IsAbs(path):
		return file, "A list at an address is not fetched. Download it into the project, and include that file."
	case slices.Contains(r.including, resolved(path)):
		return file, target + " includes itself."
	case len(r.including) > MaxIncludeDepth:
		return file, fmt.Sprintf("%s is more than %d includes deep.", target, MaxIncludeDepth)
	case r.includes >= MaxIncludes:
		return file, fmt.Sprintf("No more than %d includes are followed.", MaxIncludes)
	}
	r.includes++
	file, err := r.load(path)
	if err != nil {
		return file, fmt.Sprintf("%s %v.", target, err)
	}
	return file, ""
}

// pipRow reads a row of the table that `pip list` prints.
func (r *reader) pipRow(text, where, dir string) {
	cells := strings.Fields(text)
	switch {
	case strings.Trim(text, "- \t") == "", strings.HasPrefix(text, "[notice]"):
	case tableRow().MatchString(text):
		line := parsePip(cells[0]+"=="+cells[1], where, dir)
		line.Text = text
		r.add(line)
	default:
		r.pipLine(text, where, dir)
	}
}

// condaRow reads a row of the table that `conda list` prints.
func (r *reader) condaRow(text, where, _ string) {
	cells := strings.Fields(text)
	line := parseConda(strings.Join(cells[:min(3, len(cells))], " "), where)
	if line.Text = text; len(cells) > 3 && line.Kind == Conda {
		line.Place = cells[3]
	}
	r.add(line)
}

// condaListLine reads a line of `conda list --export` or `--explicit`, to which people add pip's.
func (r *reader) condaListLine(text, where, dir string) {
	line := parseConda(text, where)
	switch {
	case text == "@EXPLICIT":
	case line.Kind == Unreadable:
		r.pipLine(text, where, dir)
	default:
		r.add(line)
	}
}

func startsWithDigit(text string) bool { return text != "" && text[0] >= '0' && text[0] <= '9' }
