// Package plaintext reads text however an editor saved it, and makes it safe to print.
package plaintext

import (
	"bufio"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode gives UTF-8 without a byte order mark. It knows UTF-16 with and without one.
func Decode(r io.Reader) io.Reader {
	buffered := bufio.NewReader(r)
	head, _ := buffered.Peek(512)
	var zeros [2]int
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	var unmarked transform.Transformer = transform.Nop
	mostly := len(head) / 3
	switch {
	case zeros[1] > mostly && zeros[0] < mostly/8+1:
		unmarked = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder()
	case zeros[0] > mostly && zeros[1] < mostly/8+1:
		unmarked = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewDecoder()
	}
	return transform.NewReader(buffered, unicode.BOMOverride(unmarked))
}
