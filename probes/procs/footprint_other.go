//go:build !darwin

package procs

import "github.com/shirou/gopsutil/v3/process"

// footprintOf gives the resident size. Its peak comes with the process's end.
func footprintOf(pid int32) (footprint, bool) {
	memory, err := (&process.Process{Pid: pid}).MemoryInfo()
	if err != nil {
		return footprint{}, false
	}
	return footprint{now: int64(memory.RSS)}, true
}
