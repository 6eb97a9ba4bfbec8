package child

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// These start the user's own programs. Unlike the app's children, they get the whole
// environment and are meant to outlive it.

// Launch starts a program and leaves it running. It reports only an immediate failure.
func Launch(argv []string, dir string) error {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	select {
	case err := <-ended:
		if err != nil {
			return fmt.Errorf("%s: %w", argv[0], err)
		}
	case <-time.After(time.Second):
	}
	return nil
}

// Become replaces this process with a script. It returns only if that fails.
func Become(script string) error { return syscall.Exec(script, []string{script}, os.Environ()) }
