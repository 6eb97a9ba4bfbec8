package child

import "golang.org/x/sys/unix"

// startedWith gives a process's arguments and then its variables, each ended by a zero byte.
func startedWith(pid int) []byte {
	data, _ := unix.SysctlRaw("kern.procargs2", pid)
	return data
}
