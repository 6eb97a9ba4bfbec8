package pyenv

import (
	"bytes"
	"encoding/base64"
	"encoding/csv"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/goccy/go-json"

	"metalready/probes/base/plainfile"
	"metalready/probes/pep508"
)

// readDistribution reads a dist-info, or one of setuptools' older forms. With an error it may
// still return the package, if only a part of it is damaged.
func readDistribution(prefix, folder string, fromConda bool) (pkg Package, err error) {
	full, form := filepath.Join(prefix, folder), path.Ext(folder)
	switch form {
	case EggLink:
		pkg, err = readEggLink(prefix, folder)
	case ".egg":
		pkg, err = readEgg(full)
	case ".egg-info":
		pkg, err = readEggInfo(full)
	default:
		pkg, err = readMetadata(filepath.Join(full, "METADATA"))
	}
	pkg.Metadata, pkg.FromConda = folder, fromConda
	if err != nil || fromConda || form != ".dist-info" {
		return pkg, err
	}
	pkg.Direct = exists(filepath.Join(full, "direct_url.json"))
	record, err := plainfile.Read(filepath.Join(full, "RECORD"), maxFileList)
	if errors.Is(err, fs.ErrNotExist) && !installedByPip(full) {
		return pkg, nil // Homebrew and Debian leave it out on purpose
	}
	if err == nil {
		pkg.Files, err = parseRecord(record, path.Dir(folder))
	}
	return pkg, err
}

func installedByPip(folder string) bool {
	name := strings.TrimSpace(readText(filepath.Join(folder, "INSTALLER")))
	return name == "pip" || name == "uv"
}

// readMetadata reads only the start of the file. The description that follows the headers
// can be of any size.
func readMetadata(file string) (Package, error) {
	data, err := plainfile.Start(file, plainfile.Small)
	if err != nil {
		return Package{}, err
	}
	pkg := ParseMetadata(data)
	if pkg.Name == "" || pkg.Version == "" {
		return Package{}, errors.New("its metadata has no name or version")
	}
	return pkg, nil
}

// ParseMetadata reads the headers of a METADATA or PKG-INFO file.
func ParseMetadata(data []byte) Package {
	pkg := Package{Manager: Pip}
	for line := range bytes.Lines(bytes.TrimPrefix(data, []byte("\ufeff"))) {
		if len(bytes.TrimRight(line, "\r\n")) == 0 {
			break // the description follows
		}
		key, value, _ := strings.Cut(string(line), ":")
		value = strings.TrimSpace(value)
		switch strings.ToLower(key) {
		case "name":
			pkg.Name = pep508.Normalize(value)
		case "version":
			pkg.Version = value
		case "requires-dist":
			pkg.Requires = append(pkg.Requires, value)
		case "requires-python":
			pkg.RequiresPython = value
		}
	}
	return pkg
}

func parseRecord(data []byte, sitePackages string) ([]File, error) {
	reader := csv.NewReader(bytes.NewReader(data))
	reader.FieldsPerRecord, reader.ReuseRecord, reader.LazyQuotes = 3, true, true
	var files []File
	for rows := 0; ; rows++ {
		row, err := reader.Read()
		switch {
		case err == io.EOF && rows == 0:
			return nil, errors.New("its RECORD is empty")
		case err == io.EOF:
			return files, nil
		case err != nil:
			return files, fmt.Errorf("its RECORD is damaged: %w", err)
		}
		file := File{Path: path.Join(sitePackages, row[0]), Size: UnknownSize}
		if isBytecode(file.Path) || path.IsAbs(row[0]) || !filepath.IsLocal(file.Path) {
			continue
		}
		if size, err := strconv.ParseInt(row[2], 10, 64); err == nil && size >= 0 {
			file.Size = size
		}
		if digest, ok := strings.CutPrefix(row[1], "sha256="); ok {
			file.SHA256 = hexDigest(digest)
		}
		files = append(files, file)
	}
}

// hexDigest reads RECORD's base64, and the hex that some wheel builders write by mistake.
func hexDigest(digest string) string {
	if len(digest) == 64 {
		return strings.ToLower(digest)
	}
	sum, err := base64.RawURLEncoding.DecodeString(strings.TrimRight(digest, "="))
	if err != nil {
		return ""
	}
	return hex.EncodeToString(sum)
}

// Origin gives the address or folder that a direct package was installed from, as pip would take it.
func Origin(prefix string, pkg Package) (place string, editable bool) {
	if path.Ext(pkg.Metadata) == EggLink {
		_, project := eggLinkTarget(filepath.Join(prefix, pkg.Metadata))
		return project, true
	}
	var origin struct {
		URL, Subdirectory string
		Folder            struct{ Editable bool } `json:"dir_info"`
		Repository        struct {
			VCS    string
			Commit string `json:"commit_id"`
		} `json:"vcs_info"`
	}
	if json.Unmarshal([]byte(readText(filepath.Join(prefix, pkg.Metadata, "direct_url.json"))), &origin) != nil {
		return "", false
	}
	if place = origin.URL; origin.Repository.VCS != "" {
		place = origin.Repository.VCS + "+" + place + "@" + origin.Repository.Commit
	}
	if origin.Subdirectory != "" {
		place += "#subdirectory=" + origin.Subdirectory
	}
	return place, origin.Folder.Editable
}
