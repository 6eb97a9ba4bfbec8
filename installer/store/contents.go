package store

import (
	"os"
	"path/filepath"
	"regexp"
)

// ownName matches a hash, a part of that file, the uv from it, and the hidden draft of that uv.
var ownName = regexp.MustCompile(`^([0-9a-f]{64}(\.part|\.uv|\.metalready-moving)?|\.[0-9a-f]{64}\.uv[0-9]+)$`)

// Contents lists the store's files, and the folders in which tools keep their caches. It
// leaves out anything else, since the user may have had a folder of that name.
func (s Store) Contents() (files, caches []string) {
	entries, _ := os.ReadDir(s.Dir)
	for _, entry := range entries {
		switch path := filepath.Join(s.Dir, entry.Name()); {
		case entry.IsDir() && entry.Name() == "conda-index":
			caches = append(caches, path)
		case entry.Type().IsRegular() && ownName.MatchString(entry.Name()):
			files = append(files, path)
		}
	}
	return files, caches
}
