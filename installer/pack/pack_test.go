package pack

import (
	"archive/tar"
	"bytes"
	"errors"
	"os"
	"strings"
	"testing"

	"metalready/installer/exported"
	"metalready/installer/stack"
	"metalready/installer/store"
	"metalready/probes/base/progress"
)

func TestOnlyPlainFilesNamedByAHashBelongInAPack(t *testing.T) {
	lock, err := stack.LoadLock("mlx.linux-64.json")
	if err != nil {
		t.Fatal(err)
	}
	hash := folder + strings.Repeat("a", 64)
	file := func(name string) tar.Header { return tar.Header{Name: name, Size: 1} }
	for what, c := range map[string]struct {
		entries []tar.Header
		want    string
	}{
		"nothing":       {nil, "it lacks"},
		"a wrong size":  {[]tar.Header{file(folder + lock.Conda[0].SHA256)}, "it lacks " + lock.Conda[0].File},
		"a way out":     {[]tar.Header{file(folder + "../../x")}, "does not belong"},
		"a whole path":  {[]tar.Header{file("/" + hash)}, "does not belong"},
		"a link":        {[]tar.Header{{Name: hash, Typeflag: tar.TypeSymlink, Linkname: "x"}}, "does not belong"},
		"a hard link":   {[]tar.Header{{Name: hash, Typeflag: tar.TypeLink, Linkname: "x"}}, "does not belong"},
		"a file twice":  {[]tar.Header{file(hash), file(hash)}, "does not belong"},
		"a second lock": {[]tar.Header{file(hash + ".json")}, "does not belong"},
	} {
		var data bytes.Buffer
		err := Write(t.Context(), &data, &exported.Env{Lock: *lock}, nil, store.Store{}, progress.Discard)
		data.Truncate(data.Len() - 1024) // its end
		archive, path := tar.NewWriter(&data), t.TempDir()+"/pack"
		for _, header := range c.entries {
			headerErr := archive.WriteHeader(&header)
			_, writeErr := archive.Write(make([]byte, header.Size))
			err = errors.Join(err, headerErr, writeErr)
		}
		if err := errors.Join(err, archive.Close(), os.WriteFile(path, data.Bytes(), 0o644)); err != nil {
			t.Fatal(err)
		}
		if _, err := Open(path); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s gave %v", what, err)
		}
	}
}
