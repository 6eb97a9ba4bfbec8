package child

import (
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"metalready/probes/base/system"
)

// macOS has no parent-death signal. So each child's parent is a second copy of this
// program, which kills the child's group when the app's end of a pipe closes.
const supervisorName = "mr-supervisor"

// The supervisor's descriptors, in the order of ExtraFiles.
const (
	lifelineFD = 3 + iota
	endingsFD
	holdFD
)

// ending is how a child ended; the zero value is success.
type ending struct {
	Status     int
	Signal     syscall.Signal
	StartError string
}

// In init, so that no binary that starts children, test binaries included, can forget it.
func init() {
	if len(os.Args) > 1 && os.Args[0] == supervisorName {
		supervise(os.Args[1:])
		os.Exit(0)
	}
}

func ownExecutable() (string, error) {
	if system.Host() == system.Linux {
		return "/proc/self/exe", nil // still valid after the file was replaced
	}
	return os.Executable()
}

// supervise reports the child's process group and then its ending.
func supervise(argv []string) {
	for _, fd := range []int{lifelineFD, endingsFD, holdFD} {
		syscall.CloseOnExec(fd)
	}
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	endings := json.NewEncoder(os.NewFile(endingsFD, "endings"))
	keepOpenFileLimit()

	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		_ = endings.Encode(0)
		_ = endings.Encode(ending{StartError: err.Error()})
		return
	}
	group := cmd.Process.Pid
	_ = endings.Encode(group)
	go func() {
		_, _ = io.Copy(io.Discard, os.NewFile(lifelineFD, "lifeline"))
		stop <- syscall.SIGHUP
	}()
	go func() {
		<-stop
		killGroup(group)
	}()

	_ = cmd.Wait() // ProcessState holds the result
	killGroup(group)
	status := cmd.ProcessState.Sys().(syscall.WaitStatus)
	if status.Signaled() {
		_ = endings.Encode(ending{Signal: status.Signal()})
	} else {
		_ = endings.Encode(ending{Status: status.ExitStatus()})
	}
}

// killGroup returns once the group is empty. The wait is bounded, because a dead process
// that nobody reaps still counts as a member.
func killGroup(group int) {
	deadline := time.Now().Add(5 * time.Second)
	for syscall.Kill(-group, syscall.SIGKILL) == nil && time.Now().Before(deadline) {
		time.Sleep(5 * time.Millisecond)
	}
}

// keepOpenFileLimit passes on the limit that Go raised for itself. Until Setrlimit is
// called, children get the old one: 256 under Finder, too few for mamba.
func keepOpenFileLimit() {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) == nil {
		_ = syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit)
	}
}
