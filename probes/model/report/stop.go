package report

// Stopper is what stopped a run.
type Stopper string

// Stoppers.
const (
	ByStop       Stopper = "stop" // the button, or the command
	ByInterrupt  Stopper = "interrupt"
	ByHangUp     Stopper = "hang-up"
	ByTerminate  Stopper = "terminate"
	ByClosedPipe Stopper = "closed-pipe"
)

// Stop says what stopped a run, and at which of the user's lines if that is known.
type Stop struct {
	By Stopper `json:"by"`
	Place
}

// Sentence words it.
func (s Stop) Sentence() string {
	return s.After("It was stopped "+map[Stopper]string{
		ByStop:       "at your request",
		ByInterrupt:  "by Ctrl-C",
		ByHangUp:     "by a hang-up, as when its terminal closes",
		ByTerminate:  "by another program, with SIGTERM",
		ByClosedPipe: "because nothing read its output any more",
	}[s.By]) + "."
}
