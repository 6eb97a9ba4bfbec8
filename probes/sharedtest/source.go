package sharedtest

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"time"
)

// SourceArchive packs files as the .tar.gz of a Python package's source.
func SourceArchive(folder string, files map[string]string) []byte {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	for name, content := range files { // a buffer cannot fail
		_ = archive.WriteHeader(&tar.Header{Name: folder + "/" + name, Mode: 0o644, Size: int64(len(content)), ModTime: time.Now()})
		_, _ = archive.Write([]byte(content))
	}
	_, _ = archive.Close(), zipped.Close()
	return packed.Bytes()
}
