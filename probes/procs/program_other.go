//go:build !darwin

package procs

import "github.com/shirou/gopsutil/v3/process"

func programOf(pid int) string {
	program, _ := (&process.Process{Pid: int32(pid)}).Exe()
	return program
}
