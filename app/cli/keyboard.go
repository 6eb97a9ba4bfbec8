package cli

import (
	"bytes"
	"context"
	"io"
	"os"

	"golang.org/x/term"

	"metalready/probes/base/child"
)

// leavingKeys are Ctrl-C, Ctrl-Z and Ctrl-\. They end the following, and never the run.
const leavingKeys = "\x03\x1a\x1c"

// follow prints a run's output until it ends, and passes on what is typed at a terminal. Input from
// elsewhere may be a script's own.
func (a *app) follow(ctx context.Context, id string, out io.Writer, outIsTerminal bool) error {
	keyboard, isFile := a.In.(*os.File)
	if !isFile || !a.InTerminal || !child.InForeground() {
		return a.engine.Runs.Follow(ctx, id, plainNewlines{out})
	}
	// The run's own terminal edits the line and echoes it, or hides a password. So this one must do neither.
	if outIsTerminal {
		if before, err := term.MakeRaw(int(keyboard.Fd())); err == nil {
			defer func() { _ = term.Restore(int(keyboard.Fd()), before) }()
			out = rawNewlines{out}
		}
	}
	following, leave := context.WithCancel(ctx)
	defer leave()
	go passKeys(keyboard, leave, func(keys string) {
		_ = a.engine.Runs.Type(id, keys) // one that has ended ends the following too
	})
	if err := a.engine.Runs.Follow(following, id, plainNewlines{out}); following.Err() == nil {
		return err
	}
	return nil
}

func passKeys(keyboard io.Reader, leave func(), pass func(keys string)) {
	keys := make([]byte, 1024)
	for {
		n, err := keyboard.Read(keys)
		if err != nil {
			return
		}
		if bytes.ContainsAny(keys[:n], leavingKeys) {
			leave()
			return
		}
		pass(string(keys[:n]))
	}
}

// rawNewlines returns the carriage, which a raw terminal does not.
type rawNewlines struct{ to io.Writer }

func (r rawNewlines) Write(data []byte) (int, error) {
	_, err := r.to.Write(bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n")))
	return len(data), err
}
