package known

import (
	_ "embed"
	"strings"
	"sync"

	"metalready/probes/base/lazy"
	"metalready/probes/base/lists"
)

// Moved is an entry of assets/moved-names.toml, whose header describes the fields.
type Moved struct {
	Names, Successors Names
	Needs, Instead    string
}

var moved = lazy.Table[struct{ Moved []Moved }]("moved-names.toml")

// MovedName gives the entry for a name, or nil.
func MovedName(dotted string) *Moved {
	return lists.Find(moved().Moved, func(entry Moved) bool { return entry.Names.Has(dotted) })
}

//go:embed removed.txt
var removedText string

var removed = sync.OnceValue(func() map[string]string {
	names := map[string]string{}
	for line := range strings.Lines(removedText) {
		words := strings.Fields(line)
		if len(words) < 3 || words[0] == "#" {
			continue
		}
		for parent := range strings.SplitSeq(words[1], ",") {
			for _, name := range words[2:] {
				names[parent+"."+name] = words[0]
			}
		}
	}
	return names
})

// OnlyIn tells, of a dotted name that today's TensorFlow or Keras lacks, what has it: keras2 or
// tensorflow1.
func OnlyIn(dotted string) string { return removed()[dotted] }
