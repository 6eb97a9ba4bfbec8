package sharedtest

import (
	"encoding/binary"
	"slices"

	"github.com/blacktop/go-macho/types"
)

// Dylib describes a Mach-O library for Apple silicon that has only what a loader looks at.
type Dylib struct {
	Name, Rpath string
	Needs       string   // its one dependency
	Imports     []string // from that
	Exports     []string // few and short, and none the start of another
}

func words(values ...uint32) []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, values)
	return data
}

// withText is a load command that ends in a string.
func withText(kind types.LoadCmd, text string, fields ...uint32) []byte {
	start := 12 + 4*len(fields)
	size := (start + len(text) + 8) / 8 * 8
	command := slices.Concat(words(uint32(kind), uint32(size), uint32(start)), words(fields...), []byte(text))
	return append(command, make([]byte, size-len(command))...)
}

// String gives the file's bytes.
func (d Dylib) String() string {
	const tablesAt = 1024
	binds := []byte{types.BIND_OPCODE_SET_DYLIB_ORDINAL_IMM | 1, types.BIND_OPCODE_SET_SEGMENT_AND_OFFSET_ULEB, 0}
	for _, symbol := range d.Imports {
		binds = append(append(binds, types.BIND_OPCODE_SET_SYMBOL_TRAILING_FLAGS_IMM), symbol...)
		binds = append(binds, 0, types.BIND_OPCODE_DO_BIND)
	}
	leaf := 2
	for _, symbol := range d.Exports {
		leaf += len(symbol) + 2
	}
	trie := []byte{0, byte(len(d.Exports))}
	for _, symbol := range d.Exports {
		trie = append(append(trie, symbol...), 0, byte(leaf))
	}
	trie = append(trie, 2, 0, 0, 0)
	bindsSize, trieSize := uint32(len(binds)), uint32(len(trie))
	commands := [][]byte{
		slices.Concat(words(uint32(types.LC_SEGMENT_64), 72), []byte("__DATA"), make([]byte, 58)),
		words(uint32(types.LC_DYLD_INFO_ONLY), 48, 0, 0, tablesAt, bindsSize, 0, 0, 0, 0, tablesAt+bindsSize, trieSize),
	}
	if d.Name != "" {
		commands = append(commands, withText(types.LC_ID_DYLIB, d.Name, 0, 0, 0))
	}
	if d.Needs != "" {
		commands = append(commands, withText(types.LC_LOAD_DYLIB, d.Needs, 0, 0, 0))
	}
	if d.Rpath != "" {
		commands = append(commands, withText(types.LC_RPATH, d.Rpath))
	}
	body := slices.Concat(commands...)
	header := words(uint32(types.Magic64), uint32(types.CPUArm64), 0, uint32(types.MH_DYLIB), uint32(len(commands)), uint32(len(body)), 0, 0)
	return string(slices.Concat(header, body, make([]byte, tablesAt-len(header)-len(body)), binds, trie))
}
