package procs

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// rusageInfo is Apple's rusage_info_v4, from <sys/resource.h>.
type rusageInfo struct {
	_                    [16]byte // ri_uuid
	_                    [7]uint64
	physFootprint        uint64
	_                    [20]uint64
	lifetimeMaxFootprint uint64
	_                    [6]uint64
}

// footprintOf makes the call that libproc's proc_pid_rusage makes, which needs no cgo.
func footprintOf(pid int32) (footprint, bool) {
	const callPIDRusage, flavorV4 = 9, 4
	var info rusageInfo
	//nolint:staticcheck // x/sys has no wrapper for this call
	_, _, errno := unix.Syscall6(unix.SYS_PROC_INFO, callPIDRusage, uintptr(pid), flavorV4, 0, uintptr(unsafe.Pointer(&info)), 0)
	return footprint{now: int64(info.physFootprint), peak: int64(info.lifetimeMaxFootprint)}, errno == 0
}
