package runs

import (
	"strings"
	"syscall"

	"metalready/probes/model/report"
	"metalready/probes/watch"
)

// tellOfStop says what stopped a run and where, and what it had done until then.
func tellOfStop(result *report.Report, seen *watch.Observed, work string) {
	stop := &report.Stop{By: stopper(seen), Place: seen.StoppedAt()}
	result.Run.Stop, result.Verdict, result.Summary = stop, report.Warn, stop.Sentence()
	if work != "" {
		result.Summary += " Until then it " + strings.ToLower(work[:1]) + work[1:] + "."
	}
	if stop.File == "" {
		result.LastLines = seen.LastLines()
	}
	if advice := adviceOnStop[stop.By]; advice != "" {
		result.Notes = append(result.Notes, advice)
	}
}

func stopper(seen *watch.Observed) report.Stopper {
	switch signal := seen.Interruption(); {
	case seen.WasCancelled, signal == 0: // Stop itself sends Ctrl-C's signal, and then others
		return report.ByStop
	case signal == syscall.SIGINT:
		return report.ByInterrupt
	case signal == syscall.SIGHUP:
		return report.ByHangUp
	case signal == syscall.SIGPIPE:
		return report.ByClosedPipe
	}
	return report.ByTerminate
}

// adviceOnStop is for the stops that the user may not have meant.
var adviceOnStop = map[report.Stopper]string{
	report.ByHangUp:     "To have a run outlive its terminal, start it with `metalready run --background`.",
	report.ByTerminate:  "SIGTERM comes from `kill`, from a time limit, or from the system as it shuts down.",
	report.ByClosedPipe: "That happens when the output goes to a command such as `head`.",
}
