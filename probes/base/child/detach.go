package child

import (
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"
)

// Detach starts a second copy of this program in a session of its own, and hands it a file.
func Detach(argv []string, handed *os.File) error {
	self, err := ownExecutable()
	if err != nil {
		return err
	}
	cmd := &exec.Cmd{Path: self, Args: argv, ExtraFiles: []*os.File{handed}, SysProcAttr: &syscall.SysProcAttr{Setsid: true}}
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }() // or it would stay a zombie for as long as the window is open
	return nil
}

// HandedFile gives that copy its file, which its own children do not get.
func HandedFile() *os.File {
	const first = 3
	syscall.CloseOnExec(first)
	return os.NewFile(first, "handed")
}

// AllowManyFiles lifts children's limit on open files, which is 256 under Finder. It stops short of
// the million that Linux allows, since some programs close every possible descriptor.
func AllowManyFiles() {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) == nil {
		limit.Cur = min(limit.Cur, 1<<16)
		_ = syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit)
	}
}

// Heeded leaves out the signals that the app was started to ignore, as by nohup. Listening for one
// would have it kill the app's children again.
func Heeded(signals ...os.Signal) []os.Signal { return slices.DeleteFunc(signals, signal.Ignored) }
