package pycode

import (
	"slices"
	"strings"
)

// outsideV1 are the parts of tensorflow that `run --tf1` does not take from compat.v1.
var outsideV1 = []string{"", "compat", "python", "core", "tools", "compiler", "contrib", "examples"}

// inCompatV1 gives the dotted name that `run --tf1` finds for one that the code writes.
func inCompatV1(name string) string {
	top, rest, _ := strings.Cut(name, ".")
	if top != "tensorflow" || slices.Contains(outsideV1, Top(rest)) {
		return name
	}
	return "tensorflow.compat.v1." + rest
}

// runsAsTensorFlow1 reports whether a script of a project for TensorFlow 1 is still such code.
func (s *Script) runsAsTensorFlow1() bool { return s.code.TensorFlow1 != "" || !s.ported }
