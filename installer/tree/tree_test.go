package tree

import (
	"errors"
	"os"
	"slices"
	"testing"
)

func TestLinksAreNeverFollowed(t *testing.T) {
	from, to, outside := t.TempDir(), t.TempDir(), t.TempDir()
	err := errors.Join(
		os.WriteFile(outside+"/precious", []byte("1234"), 0o644), os.Symlink(outside, from+"/link"), os.Symlink(outside, to+"/trap"),
		os.Mkdir(from+"/trap", 0o755), os.WriteFile(from+"/trap/new", nil, 0o644),
		os.WriteFile(from+"/taken", []byte("theirs"), 0o644), os.WriteFile(to+"/taken", nil, 0o644),
	)
	blocked, copyErr := Copy(t.Context(), from, to, []string{"link", "trap/new", "taken"})
	target, _ := os.Readlink(to + "/link")
	if slices.Sort(blocked); !slices.Equal(blocked, []string{"taken", "trap/new"}) || target != outside || Size(to) != 0 {
		t.Errorf("blocked %q, linked %q, size %d", blocked, target, Size(to))
	}
	if err := errors.Join(err, copyErr, Remove(from+"/link"), Remove(to)); err != nil {
		t.Fatal(err)
	}
	if left, _ := os.ReadDir(outside); len(left) != 1 || Size(outside) != 4 {
		t.Errorf("outside now holds %v", left)
	}
}
