// Package seeded, once imported by a test, makes rapid's property tests repeatable.
// The -rapid.seed flag still overrides it.
package seeded

import (
	"flag"

	_ "pgregory.net/rapid" // registers the flag
)

func init() {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}
