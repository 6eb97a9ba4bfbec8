package flush

import (
	"os"

	"golang.org/x/sys/unix"
)

func syncVolume(folder *os.File) error {
	return os.NewSyscallError("syncfs", unix.Syncfs(int(folder.Fd())))
}
