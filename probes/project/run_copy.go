package project

import (
	"slices"
	"strings"

	"metalready/probes/pycode"
)

var runCopyName = pattern(`^(.+)-run(?:-\d+)?\.ipynb$`)

// outputOfOurRunner is how the runner lays an output out. Jupyter and editors sort the keys, and Colab indents by two.
const outputOfOurRunner = "\n   \"outputs\": [\n    {\n     \"output_type\": "

// isRunCopy reports whether a file is what `metalready run` made of a notebook that is among the
// files. Once its code is edited, or its original is gone, it is the user's own.
func isRunCopy(path string, files []string) bool {
	if !isNotebook(path) {
		return false
	}
	named := runCopyName().FindStringSubmatch(path)
	if named == nil {
		return false
	}
	original := slices.IndexFunc(files, func(file string) bool { return strings.EqualFold(file, named[1]+".ipynb") })
	if original < 0 {
		return false
	}
	text, copied := readNotebook(path)
	if copied.CodeWhenRun != "" {
		return copied.CodeWhenRun == copied.CodeDigest()
	}
	// Earlier releases left no mark.
	_, source := readNotebook(files[original])
	return strings.Contains(text, outputOfOurRunner) || len(copied.Cells) > 0 && copied.CodeDigest() == source.CodeDigest()
}

// readNotebook gives no cells of one that cannot be read. Scanning it says why.
func readNotebook(path string) (string, pycode.Notebook) {
	text, _ := readText(path)
	notebook, _ := pycode.ReadNotebook(text)
	return text, notebook
}
