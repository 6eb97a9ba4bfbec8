package tree

import (
	"errors"
	"os"
	"testing"
)

func TestLinksAreNeverFollowed(t *testing.T) {
	from, to, outside := t.TempDir(), t.TempDir(), t.TempDir()
	err := errors.Join(
		os.WriteFile(outside+"/precious", []byte("1234"), 0o644), os.Symlink(outside, from+"/link"), os.Symlink(outside, to+"/trap"),
		os.Mkdir(from+"/trap", 0o755), os.WriteFile(from+"/trap/new", nil, 0o644),
		os.WriteFile(from+"/taken", []byte("theirs"), 0o644), os.WriteFile(to+"/taken", nil, 0o644),
	)
	copyErr := Copy(t.Context(), from, to, []string{"link", "trap/new", "taken"})
	target, _ := os.Readlink(to + "/link")
	_, trapErr := os.Lstat(to + "/trap/new")
	if trapErr == nil || target != outside || Size(to) != 0 {
		t.Errorf("through the link: %v, linked %q, size %d", trapErr, target, Size(to))
	}
	if err := errors.Join(err, copyErr, Remove(from+"/link"), Remove(to)); err != nil {
		t.Fatal(err)
	}
	if left, _ := os.ReadDir(outside); len(left) != 1 || Size(outside) != 4 {
		t.Errorf("outside now holds %v", left)
	}
}
