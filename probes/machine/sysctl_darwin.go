package machine

import "golang.org/x/sys/unix"

func rawSysctl(name string) ([]byte, error) { return unix.SysctlRaw(name) }
