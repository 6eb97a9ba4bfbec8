package listing

import "syscall"

// Changed is when anything about the file last changed, in nanoseconds. No program can set that.
func (e Entry) Changed() int64 { return e.Sys().(*syscall.Stat_t).Ctim.Nano() }
