package flush

import (
	"os"
	"syscall"
	"unsafe"
)

// From xnu's sys/fsctl.h.
const (
	syncVolumeRequest = 0x80044101 // FSIOC_SYNC_VOLUME
	emptyDriveCache   = 1 << 0     // FSCTL_SYNC_FULLSYNC
	waitUntilWritten  = 1 << 1     // FSCTL_SYNC_WAIT
)

// syncVolume makes the call that fsync_volume_np(3) makes, which Go cannot reach without cgo.
// sync(2) would neither wait nor empty the drive's cache.
func syncVolume(folder *os.File) error {
	flags := uint32(emptyDriveCache | waitUntilWritten)
	_, _, errno := syscall.Syscall6(syscall.SYS_FFSCTL, folder.Fd(), syncVolumeRequest, uintptr(unsafe.Pointer(&flags)), 0, 0, 0)
	if errno != 0 {
		return os.NewSyscallError("ffsctl", errno)
	}
	return nil
}
