package watch

import (
	"slices"
	"strings"
	"testing"

	"metalready/probes/model/report"
)

func TestLastLinesAreAsATerminalShowsThem(t *testing.T) {
	seen := Observed{lastPrinted: strings.Repeat("old\n", 50) + "10%\r50%\r\x1b[31m90%\x1b[0m\r\n\r\n  bad\xff file\r\n"}
	if lines := seen.LastLines(); len(lines) != 12 || !slices.Equal(lines[9:], []string{"old", "90%", "  bad file"}) {
		t.Errorf("%q", lines)
	}
}

func TestAStopIsPlacedInTheUsersCode(t *testing.T) {
	seen := Observed{stacksAtSignals: `Stack (most recent call first):
  File "/p/earlier.py", line 1 in <module>
Stack (most recent call first):
  File "/env/lib/python3.12/site-packages/torch/nn.py", line 9 in forward
  File "/p/caf\xe9.py", line 4 in step
  File "/p/main.py", line 2 in <module>
`}
	if place := seen.StoppedAt(); place != (report.Place{File: "/p/café.py", Line: 4}) {
		t.Errorf("%+v", place)
	}
}
