package store

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"metalready/installer/memo"
	"metalready/probes/base/plainfile"
)

// ownName matches a hash, a part of that file, the uv from it, and the hidden draft of that uv.
var ownName = regexp.MustCompile(`^([0-9a-f]{64}(\.part|\.uv|\.metalready-moving)?|\.[0-9a-f]{64}\.uv[0-9]+|pip-settings\.json)$`)

// PipMemory is the file for pip's last answer about its settings.
func (s Store) PipMemory() string { return filepath.Join(s.Dir, "pip-settings.json") }

// CondaPackages is the folder in which conda's packages stay unpacked.
func (s Store) CondaPackages() string { return filepath.Join(s.Dir, "conda-packages") }

// UVPythons is the folder for what uv has learnt of each Python.
func (s Store) UVPythons() string { return filepath.Join(s.Dir, "uv-pythons") }

// Memo is where the indexes' pages and the solvers' answers are kept.
func (s Store) Memo() memo.Folder { return memo.Folder(filepath.Join(s.Dir, "index-memo")) }

var cacheNames = []string{"conda-index", "conda-packages", "index-memo", "uv-pythons"}

// Contents lists the store's files, and the folders in which tools keep their caches. It
// leaves out anything else, since the user may have had a folder of that name.
func (s Store) Contents() (files, caches []string) {
	isFile := func(entry os.DirEntry) bool { return entry.Type().IsRegular() && ownName.MatchString(entry.Name()) }
	isCache := func(entry os.DirEntry) bool { return entry.IsDir() && slices.Contains(cacheNames, entry.Name()) }
	return plainfile.List(s.Dir, isFile), plainfile.List(s.Dir, isCache)
}
