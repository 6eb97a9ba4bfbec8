package project

import (
	"path/filepath"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

var (
	// lead is what stands before a command: a prompt, a bullet, or Docker's word for it.
	lead = pattern(`^\s*(\([\w.-]+\)\s*)?([$>!%*+-]+\s*|\d+\.\s+|RUN\s+(--\S+\s+)*|(then|else|do)\s+)?`)
	// baseImage names a Python or a framework by its tag.
	baseImage = pattern(`(?i)^FROM\s+(?:\S+/)?(python|pytorch|tensorflow):(\d+(?:\.\d+)+)`)
)

// passagesOf divides a file into lines, each with its continuations. Inline code is a passage of its own too.
func passagesOf(file source) (passages []passage) {
	isDocument := readmeName().MatchString(filepath.Base(file.path))
	var marks codeMarks
	if isDocument {
		marks = codeIn(file.text)
	}
	lines := strings.Split(file.text, "\n")
	for i := 0; i < len(lines); i++ {
		number, line := i+1, strings.TrimSpace(lines[i])
		for ; strings.HasSuffix(line, `\`) && i+1 < len(lines) && len(line) <= MaxLineBytes; i++ {
			line = strings.TrimSuffix(line, `\`) + " " + strings.TrimSpace(lines[i+1])
		}
		for _, span := range marks.spans[number] {
			passages = append(passages, passage{text: lead().ReplaceAllString(span, ""), where: file.at(number), isCode: true})
		}
		if image := baseImage().FindStringSubmatch(line); image != nil {
			passages = append(passages, passage{text: image[1] + " " + image[2], where: file.at(number)})
		} else if line != "" && len(line) <= MaxLineBytes {
			line = lead().ReplaceAllString(withTableHead(lines, i, line), "")
			passages = append(passages, passage{text: line, where: file.at(number), isCode: !isDocument || marks.blocks[number]})
		}
	}
	return passages
}

// codeMarks says, by the number of a line, where a Markdown document has code.
type codeMarks struct {
	blocks map[int]bool
	spans  map[int][]string
}

func codeIn(document string) codeMarks {
	content := []byte(document)
	marks := codeMarks{map[int]bool{}, map[int][]string{}}
	number, counted := 1, 0
	lineAt := func(offset int) int { // the walk goes through the document in its order
		number, counted = number+strings.Count(document[counted:max(counted, offset)], "\n"), max(counted, offset)
		return number
	}
	_ = ast.Walk(goldmark.DefaultParser().Parse(text.NewReader(content)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		switch kind := node.Kind(); {
		case !entering:
		case kind == ast.KindFencedCodeBlock, kind == ast.KindCodeBlock:
			for i := range node.Lines().Len() {
				marks.blocks[lineAt(node.Lines().At(i).Start)] = true
			}
		case kind == ast.KindText && node.Parent().Kind() == ast.KindCodeSpan:
			segment := node.(*ast.Text).Segment
			at := lineAt(segment.Start)
			marks.spans[at] = append(marks.spans[at], string(segment.Value(content)))
		}
		return ast.WalkContinue, nil
	})
	return marks
}

var ruleOfTable = pattern(`^[\s|:]*-[\s|:-]*$`)

// withTableHead adds to the first row of a table each of its cells after that column's heading.
func withTableHead(lines []string, i int, row string) string {
	if i < 2 || !strings.Contains(lines[i-1], "|") || !ruleOfTable().MatchString(lines[i-1]) {
		return row
	}
	heads, cells := strings.Split(strings.TrimSpace(lines[i-2]), "|"), strings.Split(row, "|")
	for column := range min(len(heads), len(cells)) {
		row += "; " + heads[column] + " " + cells[column]
	}
	return row
}
