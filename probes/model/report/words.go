package report

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
)

// Word is the verdict as a headline, so that colour is never the only signal.
func (v Verdict) Word() string {
	return map[Verdict]string{Pass: "Pass", Warn: "Warning", Fail: "Fail"}[v]
}

// Size says what a plan downloads and needs on disk, or "" if it needs neither.
func (p *Plan) Size() string {
	if p.FreesBytes > 0 {
		return "Frees up to " + humanize.Bytes(uint64(p.FreesBytes)) // less where APFS shares files between states
	}
	if p.DownloadBytes == 0 && p.DiskBytes == 0 {
		return ""
	}
	download := "Nothing"
	if p.DownloadBytes > 0 {
		download = humanize.Bytes(uint64(p.DownloadBytes))
	}
	return download + " to download, " + humanize.Bytes(uint64(p.DiskBytes)) + " of disk"
}

// List words packages in a row.
func List(packages []Package) string {
	words := make([]string, len(packages))
	for i, pkg := range packages {
		words[i] = pkg.Name + " " + pkg.Version
	}
	return strings.Join(words, ", ")
}

// Heading is the check's title, with the device that ran it.
func (c Check) Heading() string {
	if c.Device == "" {
		return c.Title
	}
	return c.Title + " (" + c.Device + ")"
}

func (m Measurement) String() string {
	return fmt.Sprintf("%s, %s %s: error %s, tolerance %.0e", m.Operation, m.Mode, m.Quantity, m.measured(), m.Tolerance)
}

func (p Process) String() string { return fmt.Sprintf("process %d: %s", p.PID, p.Command) }

// Standing words an environment's last result.
func (e Env) Standing() string {
	switch last := e.LastCheck; {
	case last == nil:
		return "Not checked yet"
	case last.OutOfDate != "":
		return "Out of date: " + last.OutOfDate + " since the last check"
	default:
		return last.Verdict.Word() + ", " + humanize.Time(last.Time) + ": " + last.Summary
	}
}

// ErrorTable sets each measured error beside its tolerance, one line for each operation.
func (c Check) ErrorTable() []string {
	var lines []string
	for i, m := range c.Measurements {
		if i == 0 || m.Operation != c.Measurements[i-1].Operation {
			lines = append(lines, fmt.Sprintf("%-13s tolerance %.0e:", m.Operation, m.Tolerance))
		} else {
			lines[len(lines)-1] += ","
		}
		lines[len(lines)-1] += fmt.Sprintf(" %s %s %s", m.Mode, m.Quantity, m.measured())
		if !m.OK() {
			lines[len(lines)-1] += " WRONG"
		} else if m.Reduced {
			lines[len(lines)-1] += " (reduced precision)"
		}
	}
	return lines
}

func (m Measurement) measured() string {
	if m.Error == nil {
		return "not finite"
	}
	return fmt.Sprintf("%.1e", *m.Error)
}
