package project

import (
	"fmt"
	"slices"
	"strings"
)

// otherWords are what people write for a list of dependencies, after another tool's fashion.
var otherWords = strings.Fields("dependencies dependency requirements requires install_requires install-requires packages deps")

// meant gives the name of which a key is a misspelling, or "".
func meant(key string, names ...string) string {
	if slices.Contains(names, key) || len(key) > 40 {
		return ""
	}
	for _, name := range names {
		if editDistance(strings.ToLower(strings.TrimSpace(key)), name) <= min(2, len(name)/3) {
			return name
		}
	}
	return ""
}

// editDistance counts the letters that must be added, dropped, changed or swapped.
func editDistance(a, b string) int {
	rows := make([][]int, len(a)+1)
	for i := range rows {
		rows[i] = make([]int, len(b)+1)
		for j := range rows[i] {
			switch {
			case i == 0 || j == 0:
				rows[i][j] = i + j
			case a[i-1] == b[j-1]:
				rows[i][j] = rows[i-1][j-1]
			case i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				rows[i][j] = 1 + min(rows[i-2][j-2], rows[i-1][j], rows[i][j-1])
			default:
				rows[i][j] = 1 + min(rows[i-1][j-1], rows[i-1][j], rows[i][j-1])
			}
		}
	}
	return rows[len(a)][len(b)]
}

// misspelt names a key that is nearly one of those names, and reports whether it is.
func (r *reader) misspelt(key, where string, names ...string) bool {
	name := meant(key, names...)
	if name != "" {
		r.unreadable(key, where, fmt.Sprintf("%q is not read. If you meant %q, write that.", key, name))
	}
	return name != ""
}

func (r *reader) misspeltIn(table *value, file source, names ...string) {
	for _, field := range table.table() {
		r.misspelt(field.key, file.at(field.line), names...)
	}
}

func (r *reader) misplaced(key, where, home string) {
	r.unreadable(key, where, fmt.Sprintf("%q is not read here. List the packages as %s.", key, home))
}
