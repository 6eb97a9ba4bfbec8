package pycode

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Notebook is the code of a Jupyter notebook.
type Notebook struct {
	Cells  []Cell // none if its language is not Python
	Python string // the version that last ran it, if it says
	// CodeWhenRun is set in a copy that `metalready run` made, to its CodeDigest of that time.
	CodeWhenRun string
}

// CodeDigest sums up the code by its visible ASCII, which no editor or decoding changes unasked.
func (n Notebook) CodeDigest() string {
	var visible []byte
	for _, cell := range n.Cells {
		for _, c := range []byte(cell.Text) {
			if '!' <= c && c <= '~' {
				visible = append(visible, c)
			}
		}
	}
	return fmt.Sprintf("%x", sha256.Sum256(visible))
}

// Cell is a cell of code.
type Cell struct {
	Number int // from 1, among cells of all kinds
	Text   string
}

// BrokenError says where a notebook stops being one.
type BrokenError struct{ Line int }

func (BrokenError) Error() string { return "it is not a notebook, or is damaged" }

// lines is text that a notebook holds whole or as a list.
type lines string

func (l *lines) UnmarshalJSON(data []byte) error {
	var parts []string
	if json.Unmarshal(data, &parts) == nil {
		*l = lines(strings.Join(parts, ""))
	} else {
		_ = json.Unmarshal(data, (*string)(l)) // anything else is no code, and an error would cost the later cells
	}
	return nil
}

type cells []struct {
	Type          string `json:"cell_type"`
	Source, Input lines
}

// Code that was pasted from a web page or on Windows brings these along.
var pasted = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ")

// ReadNotebook reads formats 3 and 4. Its error is a BrokenError.
func ReadNotebook(text string) (Notebook, error) {
	var file struct {
		Cells      cells
		Worksheets []struct{ Cells cells }
		Metadata   struct {
			Kernelspec struct{ Language string }
			Language   struct{ Name, Version string } `json:"language_info"`
			MetalReady struct {
				CodeWhenRun string `json:"code_when_run"`
			}
		}
	}
	err := json.Unmarshal([]byte(text), &file)
	if syntax := (*json.SyntaxError)(nil); errors.As(err, &syntax) {
		return Notebook{}, BrokenError{1 + strings.Count(text[:max(0, min(int(syntax.Offset), len(text))-1)], "\n")}
	}
	// A value of an unexpected type spoils only itself.
	for _, sheet := range file.Worksheets {
		file.Cells = append(file.Cells, sheet.Cells...)
	}
	if file.Cells == nil {
		return Notebook{}, BrokenError{1}
	}
	language := cmp.Or(file.Metadata.Language.Name, file.Metadata.Kernelspec.Language, "python")
	if !strings.Contains(strings.ToLower(language), "python") {
		return Notebook{}, nil
	}
	notebook := Notebook{Python: file.Metadata.Language.Version, CodeWhenRun: file.Metadata.MetalReady.CodeWhenRun}
	for i, cell := range file.Cells {
		if cell.Type == "code" {
			notebook.Cells = append(notebook.Cells, Cell{i + 1, pasted.Replace(string(cell.Source + cell.Input))})
		}
	}
	return notebook, nil
}

// Magic gives the words of the %% line with which the cell starts, less the %%.
func (c Cell) Magic() []string {
	if rest, ok := strings.CutPrefix(strings.TrimSpace(c.Text), "%%"); ok {
		line, _, _ := strings.Cut(rest, "\n")
		return strings.Fields(line)
	}
	return nil
}

// Writes gives the file that the cell is saved as, or "".
func (c Cell) Writes() string {
	if magic := c.Magic(); len(magic) > 1 && (magic[0] == "writefile" || magic[0] == "file") {
		return strings.Trim(magic[len(magic)-1], `"'`)
	}
	return ""
}

func (c Cell) runsInKernel() bool {
	magic := c.Magic()
	return len(magic) == 0 || slices.Contains([]string{"time", "timeit", "capture", "prun"}, magic[0])
}

// Code gives the cell as Statements should read it, line for line: a shell's commands
// as magics, and nothing of a cell in another language.
func (c Cell) Code() string {
	switch magic := c.Magic(); {
	case len(magic) == 0, strings.HasSuffix(c.Writes(), ".py"),
		slices.Contains([]string{"time", "timeit", "capture", "prun", "python", "python3", "px", "memit", "wandb"}, magic[0]):
		return c.Text
	case slices.Contains([]string{"bash", "sh", "shell", "zsh", "script", "system"}, magic[0]):
		return strings.ReplaceAll(strings.ReplaceAll(c.Text, "\n", "\n!"), "\\\n!", "\\\n")
	}
	return ""
}
