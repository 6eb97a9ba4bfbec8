package wheels

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/csv"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"metalready/probes/pyenv"
)

// Pack zips files as a wheel, and adds the RECORD of the metadata folder info, which ends in a slash.
func Pack(info string, files map[string][]byte) ([]byte, error) {
	files = maps.Clone(files)
	delete(files, info+"RECORD")
	var record bytes.Buffer
	rows := csv.NewWriter(&record)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		sum := sha256.Sum256(files[name])
		_ = rows.Write([]string{name, "sha256=" + base64.RawURLEncoding.EncodeToString(sum[:]), strconv.Itoa(len(files[name]))}) // a buffer cannot fail
	}
	rows.Flush()
	files[info+"RECORD"] = append(record.Bytes(), info+"RECORD,,\n"...)
	var wheel bytes.Buffer
	archive := zip.NewWriter(&wheel)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		file, err := archive.Create(name)
		if err == nil {
			_, err = file.Write(files[name])
		}
		if err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return wheel.Bytes(), err
}

var extraInMarker = regexp.MustCompile(`extra\s*==\s*["']([^"']+)["']`)

// Stub writes into dir a wheel that has a package's name, version and requirements, and no
// code. It lets uv reason about a package without fetching or building it.
func Stub(dir string, pkg pyenv.Package) (path string, err error) {
	metadata := "Metadata-Version: 2.1\nName: " + pkg.Name + "\nVersion: " + pkg.Version + "\n"
	extras := map[string]bool{}
	for _, line := range pkg.Requires {
		metadata += "Requires-Dist: " + line + "\n"
		if match := extraInMarker.FindStringSubmatch(line); match != nil && !extras[match[1]] {
			extras[match[1]], metadata = true, metadata+"Provides-Extra: "+match[1]+"\n"
		}
	}
	info := stemOf(pkg) + ".dist-info/"
	wheel, err := Pack(info, map[string][]byte{
		info + "METADATA": []byte(metadata), info + "WHEEL": []byte("Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"),
	})
	if err != nil {
		return "", err
	}
	path = StubPath(dir, pkg)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	return path, os.WriteFile(path, wheel, 0o644)
}

// StubPath is where Stub writes.
func StubPath(dir string, pkg pyenv.Package) string {
	return filepath.Join(dir, filepath.Base(stemOf(pkg))+"-py3-none-any.whl")
}

func stemOf(pkg pyenv.Package) string {
	return strings.ReplaceAll(pkg.Name, "-", "_") + "-" + strings.ReplaceAll(pkg.Version, "-", "_")
}

// Metadata reads a wheel's name, version and requirements.
func Metadata(path string) (pyenv.Package, error) {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return pyenv.Package{}, err
	}
	defer archive.Close()
	for _, file := range archive.File {
		if folder, name, _ := strings.Cut(file.Name, "/"); name == "METADATA" && strings.HasSuffix(folder, ".dist-info") {
			data, err := readCapped(file.Open())
			return pyenv.ParseMetadata(data), err
		}
	}
	return pyenv.Package{}, fmt.Errorf("%s has no metadata", filepath.Base(path))
}

// readCapped reads as much of a file of metadata as can matter.
func readCapped(file io.ReadCloser, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxMetadata))
}

const maxMetadata = 4 << 20
