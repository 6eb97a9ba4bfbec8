// Package stored reads and writes the app's JSON files, each of which carries a format version.
package stored

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	fastjson "github.com/goccy/go-json"

	"metalready/probes/base/plainfile"
	"metalready/probes/base/transient"
)

// Format is the version that this release writes, and the newest that it reads.
const Format = 2

// ErrNewer marks a file from a later release. Such a file is never overwritten.
var ErrNewer = errors.New("it was written by a newer MetalReady; update the app")

// Header is embedded in every stored value.
type Header struct {
	Format int `json:"format"`
}

// Current is the header of a new value.
func Current() Header { return Header{Format: Format} }

func (h Header) version() int { return h.Format }

// Value is a struct that embeds Header.
type Value interface{ version() int }

// Decode parses data into value and refuses formats that this release does not know.
func Decode(data []byte, value Value) error {
	err := fastjson.Unmarshal(data, value) // a manifest is megabytes
	switch {
	case value.version() > Format:
		return ErrNewer
	case err != nil:
		return err
	case value.version() < 1:
		return errors.New("it has no format version")
	}
	return nil
}

// Read decodes a file.
func Read(path string, value Value) error {
	data, err := plainfile.Read(path, 1<<30) // a manifest has some 200 bytes a file
	if err != nil {
		return err
	}
	if err := Decode(data, value); err != nil {
		return fmt.Errorf("cannot read %s: %w", path, err)
	}
	return nil
}

// Encode gives the bytes that Write stores.
func Encode(value Value) ([]byte, error) {
	data, err := json.MarshalIndent(value, "", " ")
	return append(data, '\n'), err
}

// Write replaces a file atomically.
func Write(path string, value Value) error {
	data, err := Encode(value)
	if err != nil {
		return err
	}
	return WriteBytes(path, data)
}

// WriteBytes replaces a file atomically and durably, making its folder first.
func WriteBytes(path string, data []byte) error { return write(path, data, 0o644) }

// WritePrivate is WriteBytes for a file that other users may not read.
func WritePrivate(path string, data []byte) error { return write(path, data, 0o600) }

func write(path string, data []byte, mode os.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	draft, err := transient.NewDraft(path, mode, os.TempDir())
	if err != nil {
		return err
	}
	defer draft.Discard()
	if _, err := draft.Write(data); err != nil {
		return err
	}
	return draft.Commit()
}
