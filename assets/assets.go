// Package assets holds the data that is built into the program.
package assets

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"

	"github.com/pelletier/go-toml/v2"
)

// The app's release and bundle identifier. A test holds FyneApp.toml to them.
const (
	Version = "0.1.0"
	AppID   = "app.metalready.MetalReady"
)

// Files holds the stacks' recipes and locks, and each framework's description and Python.
//
//go:embed stacks locks failures *.toml frameworks/*/*.toml frameworks/*/*.py python/*.py watch/*.py watch/*/*.py watch/*/*/*.py
var Files embed.FS

// PipSettings is a script that prints pip's network settings as JSON.
//
//go:embed python/pip_settings.py
var PipSettings string

// DecodeTOML reads one of Files. A key that value has no field for is an error.
func DecodeTOML(path string, value any) error { return DecodeFrom(Files, path, value) }

// DecodeFrom is DecodeTOML for another folder.
func DecodeFrom(files fs.FS, path string, value any) error {
	data, err := fs.ReadFile(files, path)
	if err == nil {
		err = toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(value)
	}
	if err != nil {
		return fmt.Errorf("built-in file %s: %w", path, err)
	}
	return nil
}

// Icon is the icon at window size. `make icons` renders it, and the bundle's, from icon.svg.
//
//go:embed icon-128.png
var Icon []byte
