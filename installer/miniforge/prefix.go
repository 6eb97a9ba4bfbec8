package miniforge

import (
	"path/filepath"
	"strings"

	"metalready/probes/base/system"
)

// longestPrefix is the room that conda's packages leave in their binaries for the path of an environment.
const longestPrefix = 255

// SafeForPrefix reports whether conda can work under a path. It writes the prefix,
// unquoted, into shebangs and shell scripts.
func SafeForPrefix(path string) bool { return safeOn(system.Host(), path) }

func safeOn(on system.System, path string) bool {
	fits := max(len(path), len(behindLinks(path))) <= longestBase(on) // mamba writes the real path
	return fits && !strings.ContainsAny(path, " \t\n\r\"'`$\\:;&|<>()*?[]{}#%!")
}

// behindLinks resolves as much of a path as exists.
func behindLinks(path string) string {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(behindLinks(parent), filepath.Base(path))
	}
	return path
}

func longestBase(on system.System) int {
	if on == system.Mac { // its shebangs have more room than the binaries
		const longestName = 48
		return longestPrefix - len("/envs/") - longestName
	}
	// In place of a longer shebang, conda's own script gets whichever Python is on PATH.
	const longestShebang = 127
	return longestShebang - len("#!/bin/python")
}
