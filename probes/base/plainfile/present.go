package plainfile

import "os"

// Present reports whether anything has that name, even a link that leads nowhere.
func Present(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
