//go:build long

package engine

import (
	"flag"
	"testing"
)

var sequences = flag.Int("sequences", 1000, "how many random sequences of commands to run in all")

func TestNoFurtherSequenceLosesAFileThatItsPlanDidNotName(t *testing.T) {
	runSequences(t, quickSequences, *sequences)
}
