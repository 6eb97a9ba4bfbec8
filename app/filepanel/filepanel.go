// Package filepanel asks for files with macOS's own Open and Save panels. A dialog that an app
// draws itself has to list Desktop, Documents and Downloads, and each raises a privacy prompt.
package filepanel

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"metalready/probes/base/child"
)

// Kind is what a panel asks for.
type Kind string

// Kinds, as the AppleScript that shows each. The prompt and the name come as arguments, so
// they need no quoting.
const (
	OpenFile   Kind = "choose file with prompt (item 1 of argv)"
	OpenFolder Kind = "choose folder with prompt (item 1 of argv) with invisibles" // environments often are
	SaveFile   Kind = "choose file name with prompt (item 1 of argv) default name (item 2 of argv)"
)

// Request describes one panel.
type Request struct {
	Kind         Kind
	Prompt, Name string // Name is proposed for a file to save
}

// Output runs a command and gives what it printed.
type Output func(context.Context, child.Command) ([]byte, error)

// Ask shows a panel and waits. It gives "" if the user cancels.
func Ask(ctx context.Context, run Output, request Request) (string, error) {
	var args []string
	// It addresses no other program, so it needs no Automation consent.
	for _, line := range []string{"on run argv", "activate", "return POSIX path of (" + string(request.Kind) + ")", "end run"} {
		args = append(args, "-e", line)
	}
	out, err := run(ctx, child.Command{Path: "/usr/bin/osascript", Args: append(args, request.Prompt, request.Name), Dir: "/", Timeout: 24 * time.Hour})
	const userCancelled = "(-128)" // the words before it depend on the language
	if failure, ok := errors.AsType[*child.Error](err); ok && strings.Contains(failure.Tail, userCancelled) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	path := strings.TrimSuffix(string(out), "\n")
	if !filepath.IsAbs(path) {
		return "", fmt.Errorf("the panel answered %q, which is no path", path)
	}
	return filepath.Clean(path), nil
}
