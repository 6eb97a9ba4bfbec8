// Package plaintext reads text however an editor saved it, and makes it safe to print.
package plaintext

import (
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode gives UTF-8, from that or from UTF-16 with a byte order mark. Any other byte becomes U+FFFD.
func Decode(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
}
