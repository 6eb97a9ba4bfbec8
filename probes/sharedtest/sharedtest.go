// Package sharedtest has what the tests of several packages need, such as sample Macs, logs and projects.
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

func ownSamples() string { return filepath.Join(Root(), "probes", "sharedtest", "testdata") }

// Path gives one of the project's own samples.
func Path(t testing.TB, parts ...string) string {
	t.Helper()
	path := filepath.Join(ownSamples(), filepath.Join(parts...))
	if _, err := os.Stat(path); err != nil {
		t.Fatal(err)
	}
	return path
}

// Further gives the matches among other people's recordings and logs, if a folder of them stands
// beside the checkout. They are not ours to copy, so no test may depend on them.
func Further(pattern string) []string {
	paths, _ := filepath.Glob(filepath.Join(Root(), "..", "shared", pattern))
	return paths
}

// Samples gives the project's own samples that match a pattern, and then any further ones.
func Samples(t testing.TB, pattern string) []string {
	t.Helper()
	own, err := filepath.Glob(filepath.Join(ownSamples(), pattern))
	if len(own) == 0 {
		t.Fatalf("no sample matches %s (%v)", pattern, err)
	}
	return append(own, Further(pattern)...)
}
