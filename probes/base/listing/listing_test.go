package listing

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestFilesLinksAndEmptyFoldersComeInOrder(t *testing.T) {
	root := t.TempDir()
	want := []string{"a/empty", "a/link"}
	err := errors.Join(os.MkdirAll(root+"/a/empty", 0o755), os.Symlink(root, root+"/a/link"))
	for n := range 60 {
		name := fmt.Sprintf("b/%02d/deep/file", n)
		want = append(want, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(root+"/"+name), 0o755), os.WriteFile(root+"/"+name, nil, 0o644))
	}
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, entry := range Of(root) {
		got = append(got, entry.Path)
	}
	if !slices.Equal(got, want) || Of(root+"/absent") != nil || Of(root+"/b/00/deep/file") != nil {
		t.Errorf("got %q", got)
	}
}
