package procs

import "golang.org/x/sys/unix"

// programOf asks the kernel; without cgo, gopsutil would run lsof for each process.
func programOf(pid int) string {
	const argcSize = 4 // the program's path follows it
	args, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(args) < argcSize {
		return ""
	}
	return unix.ByteSliceToString(args[argcSize:])
}
