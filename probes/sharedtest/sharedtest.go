// Package sharedtest finds, for tests, other people's recordings and logs. They are not
// ours to copy, so they live in a folder named shared beside the checkout.
package sharedtest

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Root is the checkout's top folder.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Path gives a path inside the shared folder, and skips the test where it is absent.
func Path(t testing.TB, parts ...string) string {
	t.Helper()
	path := filepath.Join(append([]string{Root(), "..", "shared"}, parts...)...)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("%s is not beside this checkout", filepath.Join(append([]string{"shared"}, parts...)...))
	}
	return path
}
