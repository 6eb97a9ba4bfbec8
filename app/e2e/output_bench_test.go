//go:build long

package e2e

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/creack/pty"
)

// BenchmarkPrinting times a program that does nothing but print 100 MB, in a million lines.
func BenchmarkPrinting(b *testing.B) {
	u := newUser(b).with(asProgram + "=1")
	u.exec(b, "python3", "-m", "venv", "--without-pip", "theirs")
	u.write(b, "loud.py", `for step in range(10**6): print(f"{step:99}")`)
	self, _ := os.Executable()
	for name, open := range map[string]func(*testing.B) *os.File{"file": emptyFile, "terminal": drainedTerminal} {
		b.Run(name, func(b *testing.B) {
			s := sides{}
			measure := func(side, program string, args ...string) {
				cmd, out := u.command(program, args...), open(b)
				defer out.Close()
				cmd.Stdout, cmd.Stderr = out, out
				s.time(side, func() { must(b, cmd.Run()) })
			}
			for range benchRounds {
				measure("direct", "theirs/bin/python", "loud.py")
				measure("run", self, "run", "--env", "theirs", "loud.py")
			}
			s.report(b, "run", "direct")
		})
	}
}

func emptyFile(b *testing.B) *os.File {
	file, err := os.Create(filepath.Join(root, "printed"))
	must(b, err)
	return file
}

func drainedTerminal(b *testing.B) *os.File {
	ours, theirs, err := pty.Open()
	must(b, err)
	go func() {
		defer ours.Close()
		_, _ = io.Copy(io.Discard, ours)
	}()
	return theirs
}
