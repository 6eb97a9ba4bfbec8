package pyenv

import (
	"cmp"
	"errors"
	"path/filepath"
	"strings"

	"metalready/probes/base/plainfile"

	"github.com/goccy/go-json" // several times as fast as encoding/json on these megabytes
)

type condaRecord struct {
	Name, Version, Build, Subdir, Channel, URL string
	Fn, SHA256                                 string
	Size                                       int64
	Depends                                    []string
	Files                                      []string
	PathsData                                  struct{ Paths []condaPath } `json:"paths_data"`
}

type condaPath struct {
	Path        string `json:"_path"`
	Type        string `json:"path_type"`
	SHA256      string `json:"sha256"`
	InPrefix    string `json:"sha256_in_prefix"`
	Size        *int64 `json:"size_in_bytes"`
	Placeholder string `json:"prefix_placeholder"`
	FileMode    string `json:"file_mode"`
}

func readCondaRecord(prefix, path string) (Package, error) {
	data, err := plainfile.Read(filepath.Join(prefix, path), maxFileList)
	if err != nil {
		return Package{}, err
	}
	return parseCondaRecord(data, path)
}

func parseCondaRecord(data []byte, path string) (Package, error) {
	var record condaRecord
	if err := json.Unmarshal(data, &record); err != nil {
		return Package{}, errors.New("it is not valid JSON")
	}
	if record.Name == "" || record.Version == "" {
		return Package{}, errors.New("it names no package")
	}
	pkg := Package{
		Name: record.Name, Version: record.Version, Build: record.Build, Manager: Conda, Metadata: path,
		Subdir: record.Subdir, Channel: cmp.Or(record.Channel, record.URL), Requires: record.Depends,
		Archive: Archive{record.Fn, record.SHA256, record.Size},
	}
	// `files` has the installed paths. In conda's own records of noarch packages,
	// paths_data has them too; a path that only paths_data has was never linked.
	described := make(map[string]*condaPath, len(record.PathsData.Paths))
	for i, entry := range record.PathsData.Paths {
		described[entry.Path] = &record.PathsData.Paths[i]
	}
	pkg.Files = make([]File, 0, len(record.Files))
	for _, name := range record.Files {
		if !isBytecode(name) && filepath.IsLocal(name) {
			pkg.Files = append(pkg.Files, described[name].expected(name, record.Subdir))
		}
	}
	return pkg, nil
}

// expected gives what the installed file must be like. The recorded size is from before
// the prefix was written into it, and on Apple silicon a rewritten binary is signed again
// after its hash was taken.
func (p *condaPath) expected(name, subdir string) File {
	file := File{Path: name, Size: UnknownSize}
	if p == nil || p.Type != "hardlink" {
		return file
	}
	rewritten := p.Placeholder != "" || p.InPrefix != "" && p.InPrefix != p.SHA256
	switch {
	case !rewritten:
		file.SHA256 = p.SHA256
		if p.Size != nil {
			file.Size = *p.Size
		}
	case subdir != "osx-arm64" || p.FileMode == "text":
		file.SHA256 = p.InPrefix
	}
	return file
}

// isBytecode covers files that Python rewrites or drops by itself.
func isBytecode(path string) bool {
	return strings.HasSuffix(path, ".pyc") || strings.HasSuffix(path, ".pyo")
}
