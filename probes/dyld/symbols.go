package dyld

import (
	"bytes"
	"encoding/binary"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/blacktop/go-macho"
	"github.com/blacktop/go-macho/types"
)

// binding is a symbol that must be found when an image loads.
type binding struct {
	symbol  string
	library int // an index into Libraries, or flat
}

const flat = -1

// bindings leaves out weak imports, which may be missing, and weak definitions, which the
// image has itself. Lazy ones count: TensorFlow loads its plug-ins with RTLD_NOW.
func (i *Image) bindings() (all []binding, err error) {
	file, err := os.Open(i.Path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	add := func(symbol string, ordinal int) {
		if ordinal == types.BIND_SPECIAL_DYLIB_FLAT_LOOKUP {
			all = append(all, binding{symbol, flat})
		} else if ordinal > 0 && ordinal <= len(i.Libraries) {
			all = append(all, binding{symbol, ordinal - 1})
		}
	}
	err = i.parse(file, func(parsed *macho.File) error {
		if parsed.HasDyldChainedFixups() {
			fixups, err := parsed.DyldChainedFixups()
			if err != nil {
				return err
			}
			for _, imported := range fixups.Imports {
				if !imported.WeakImport() {
					add(imported.Name, imported.LibOrdinal())
				}
			}
			return nil
		}
		binds, err := parsed.GetBindInfo()
		for _, bind := range binds {
			if bind.Kind != types.WEAK_KIND && bind.Flags&types.BIND_SYMBOL_FLAGS_WEAK_IMPORT == 0 {
				add(bind.Name, i.ordinalOf(bind.Dylib))
			}
		}
		return err
	})
	return all, err
}

// Imports lists the symbols that the image must find in one of its dependencies.
func (i *Image) Imports(dependency string) (symbols []string, err error) {
	bindings, err := i.bindings()
	for _, b := range bindings {
		if b.library != flat && i.Libraries[b.library].Name == dependency {
			symbols = append(symbols, b.symbol)
		}
	}
	return symbols, err
}

// DefinesAll reports whether the image exports every one of the symbols.
func (i *Image) DefinesAll(symbols []string) bool {
	return !slices.ContainsFunc(symbols, func(symbol string) bool { return !i.defines(symbol) })
}

// ordinalOf undoes go-macho's naming of a bind's library. It reads the flat ordinal, -2,
// without its sign, and so calls it too large.
func (i *Image) ordinalOf(name string) int {
	if name == "flat-namespace" || name == "ordinal-too-large" {
		return types.BIND_SPECIAL_DYLIB_FLAT_LOOKUP
	}
	return 1 + slices.IndexFunc(i.Libraries, func(l Library) bool { return path.Base(l.Name) == name })
}

func (i *Image) defines(symbol string) bool {
	if i.trie == nil {
		i.trie = []byte{}
		if file, err := os.Open(i.Path); err == nil {
			defer file.Close()
			i.trie, _ = io.ReadAll(io.NewSectionReader(file, i.offset+i.exports[0], i.exports[1]))
		}
	}
	return inTrie(i.trie, symbol)
}

// inTrie walks an export trie. Unlike go-macho's walk, it ends on a damaged one too.
func inTrie(trie []byte, symbol string) bool {
	node := trie
	for range len(symbol) + 2 {
		terminal, n := binary.Uvarint(node)
		if n <= 0 || terminal >= uint64(len(node)-n) {
			return false
		}
		if symbol == "" && terminal > 0 {
			return true
		}
		label, child := edgeTo(symbol, node[n+int(terminal):])
		if child == 0 || child >= uint64(len(trie)) {
			return false
		}
		node, symbol = trie[child:], symbol[label:]
	}
	return false
}

// edgeTo gives the length of the label that leads towards symbol, and its node, or 0.
// Older linkers reach a name that begins other names through an empty label.
func edgeTo(symbol string, edges []byte) (label int, child uint64) {
	count, edges := edges[0], edges[1:]
	for range count {
		text, rest, _ := bytes.Cut(edges, []byte{0})
		child, n := binary.Uvarint(rest)
		if n <= 0 {
			break
		}
		if strings.HasPrefix(symbol, string(text)) && (len(text) > 0 || symbol == "") {
			return len(text), child
		}
		edges = rest[n:]
	}
	return 0, 0
}
