// Package lazy puts off work that would else slow the start of every command.
package lazy

import (
	"regexp"
	"sync"

	"metalready/assets"
)

// Regexp compiles an expression when it is first used.
func Regexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// Table decodes a TOML file of the assets when it is first used.
func Table[T any](path string) func() *T {
	return sync.OnceValue(func() *T {
		var table T
		if err := assets.DecodeTOML(path, &table); err != nil {
			panic(err) // it is built in, and a test reads it
		}
		return &table
	})
}
