package project

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
)

// Digest is DigestOf(p.Read).
func (p *Project) Digest() string { return DigestOf(p.Read) }

// DigestOf sums up files as they are now, so that a later change is noticed.
func DigestOf(read []string) string {
	sum := sha256.New()
	for _, path := range read {
		text, err := readText(path)
		fmt.Fprintf(sum, "%d %s %v\n", len(text), text, err != nil)
	}
	return hex.EncodeToString(sum.Sum(nil))
}
