package child

import (
	"bytes"
	"os"
	"syscall"

	"github.com/shirou/gopsutil/v3/process"
)

// Marked lists the processes that were started with a variable, given as NAME=VALUE. That finds
// what a program has started even after the program, and its session, are gone.
func Marked(variable string) (pids []int) {
	if variable == "" {
		return nil
	}
	all, _ := process.Pids()
	for _, pid := range all {
		if int(pid) != os.Getpid() && bytes.Contains(startedWith(int(pid)), []byte(variable+"\x00")) {
			pids = append(pids, int(pid))
		}
	}
	return pids
}

// KillMarked kills them, and what they start meanwhile.
func KillMarked(variable string) {
	for range 100 {
		pids := Marked(variable)
		if pids == nil {
			return
		}
		for _, pid := range pids {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	}
}
