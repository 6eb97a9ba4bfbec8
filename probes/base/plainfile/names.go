package plainfile

import (
	"path/filepath"
	"strings"
)

// Within reports whether a path is a folder, or lies in it, by their names alone.
func Within(folder, path string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

// Stem gives a file's name without its extension.
func Stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// Extension gives it in lower case.
func Extension(path string) string { return strings.ToLower(filepath.Ext(path)) }
