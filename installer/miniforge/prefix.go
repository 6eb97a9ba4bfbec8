package miniforge

import "strings"

// SafeForPrefix reports whether conda can work under a path. It writes the prefix,
// unquoted, into shebangs and shell scripts.
func SafeForPrefix(path string) bool {
	return !strings.ContainsAny(path, " \t\n\r\"'`$\\:;&|<>()*?[]{}#%!")
}
