package flush

import (
	"errors"
	"os"
	"syscall"
	"testing"
)

// Volumes passes over a refusal, so only this would show that a system does not know the call.
func TestThisSystemFlushesAVolume(t *testing.T) {
	folder, err := os.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer folder.Close()
	if err := syncVolume(folder); err != nil {
		t.Error(err)
	}
}

func TestOnlyLostDataIsAnError(t *testing.T) {
	for cause, lost := range map[syscall.Errno]bool{syscall.EIO: true, syscall.ENOSPC: true, syscall.ENOTSUP: false, syscall.EINVAL: false} {
		err := through(t.TempDir(), func(*os.File) error { return os.NewSyscallError("sync", cause) })
		if errors.Is(err, cause) != lost {
			t.Errorf("%v gave %v", cause, err)
		}
	}
}
