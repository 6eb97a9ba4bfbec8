package dyld

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pgregory.net/rapid"

	_ "metalready/probes/sharedtest/seeded"
)

// trieOf writes a trie of depth one. Its names must be short, and begin differently.
func trieOf(names []string) []byte {
	size := 2
	for _, name := range names {
		size += len(name) + 2
	}
	trie := []byte{0, byte(len(names))}
	for _, name := range names {
		trie = append(append(trie, name...), 0, byte(size))
	}
	return append(trie, 2, 0, 0, 0)
}

func TestATrieHoldsExactlyItsNames(t *testing.T) {
	name := rapid.StringMatching(`[a-f][a-b]{0,2}`)
	rapid.Check(t, func(t *rapid.T) {
		names := rapid.SliceOfDistinct(name, func(s string) byte { return s[0] }).Draw(t, "names")
		if asked := name.Draw(t, "asked"); inTrie(trieOf(names), asked) != slices.Contains(names, asked) {
			t.Fatal("wrong answer")
		}
	})
}

func TestANameThatBeginsOthersIsReachedByAnEmptyLabel(t *testing.T) {
	trie := []byte{0, 1, 'a', 0, 5, 0, 2, 'b', 0, 12, 0, 12, 2, 0, 0, 0}
	if !inTrie(trie, "a") || !inTrie(trie, "ab") || inTrie(trie, "ac") {
		t.Error("wrong answer")
	}
}

func FuzzTrie(f *testing.F) {
	f.Add(trieOf([]string{"_a", "b"}), "_a")
	f.Add([]byte{0, 1, 0, 4, 0, 1, 0, 4}, "") // a cycle
	f.Fuzz(func(_ *testing.T, trie []byte, symbol string) { inTrie(trie, symbol) })
}

func FuzzRead(f *testing.F) {
	thin, _ := binary.Append(nil, binary.LittleEndian, []uint32{0xfeedfacf, 0x100000c, 0, 6, 1, 24, 0, 0, 0x32, 24, 1, 12 << 16, 0, 0})
	fat, _ := binary.Append(nil, binary.BigEndian, []uint32{0xcafebabe, 1, 0x100000c, 0, 28, 56, 0})
	f.Add(thin)
	f.Add(append(fat, thin...))
	f.Fuzz(func(t *testing.T, data []byte) {
		path := filepath.Join(t.TempDir(), "x.dylib")
		if err := os.WriteFile(path, data, 0o644); err != nil {
			t.Fatal(err)
		}
		if images, err := Read(path); (err == nil) != (len(images) > 0) {
			t.Errorf("got %v and %v", images, err)
		}
		_, _ = (&Process{Arch: "arm64"}).Predict(path)
	})
}
