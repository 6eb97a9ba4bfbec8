package logtext

import (
	"bytes"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// copiedEscapes are what copying makes of the character that starts an escape sequence.
var copiedEscapes = strings.NewReplacer("␛[", "\x1b[", "\ufffd[", "\x1b[", "␛", "", "\ufffd", "")

// bleach adds text to out, without its escape sequences. One that is not closed ends with its line.
func bleach(out, text []byte) []byte {
	if !bytes.Contains(text, []byte("\x1b")) && !bytes.Contains(text, []byte("␛")) && !bytes.Contains(text, []byte("\ufffd")) {
		return append(out, text...)
	}
	for line := range strings.Lines(copiedEscapes.Replace(strings.ToValidUTF8(string(text), ""))) {
		line, end := strings.CutSuffix(line, "\n")
		out = append(out, ansi.Strip(line)...)
		if end {
			out = append(out, '\n')
		}
	}
	return out
}
