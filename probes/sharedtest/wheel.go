package sharedtest

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
)

// Wheel zips files as a wheel, and adds the RECORD of the metadata folder info, which ends in a slash.
func Wheel(info string, files map[string][]byte) ([]byte, error) {
	files = maps.Clone(files)
	var record bytes.Buffer
	for _, name := range slices.Sorted(maps.Keys(files)) {
		sum := sha256.Sum256(files[name])
		fmt.Fprintf(&record, "%s,sha256=%s,%d\n", name, base64.RawURLEncoding.EncodeToString(sum[:]), len(files[name]))
	}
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
