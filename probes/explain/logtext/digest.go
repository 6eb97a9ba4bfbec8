// Package logtext turns a log of any size, however it was pasted, into a short plain text.
package logtext

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"slices"

	"metalready/probes/base/lists"
	"metalready/probes/model/report"
	"metalready/probes/plaintext"
)

// MaxBytes is the most text that is read.
const MaxBytes = 256 << 20

const (
	// BlockSize is the unit in which a log is kept or let go.
	BlockSize = 8 << 10
	// longestWord is how far a block may fall short, for ending between two words.
	longestWord = 1 << 10
	// overlap is how much squashed text is searched again, for phrases that span two blocks.
	overlap = 512
	// endBlocks are kept from a log's end, and troubledBlocks from around its latest errors.
	endBlocks, troubledBlocks = 8, 16
)

// Errors of input that is not read.
var (
	ErrTooLarge = report.BadRequest("That log is over the limit of 256 MB", "Give only its end, for example with tail -c 10000000.")
	ErrBinary   = report.BadRequest("That is not text", "Give the log itself, in UTF-8: plain text, a notebook or a crash report.")
)

// Digest gives the parts of a log that matter: its start, its end, and the text around the
// first place of each phrase and around the latest trouble. Its memory does not grow with the log.
func Digest(ctx context.Context, log io.Reader, phrases, trouble *Phrases) (string, error) {
	d := &digest{phrases: phrases, trouble: trouble, done: make([]bool, len(phrases.all)), kept: map[int][]byte{}, forGood: map[int]bool{0: true}}
	text, piece := plaintext.Decode(log), make([]byte, BlockSize)
	var json *unquoter
	var unquoted, coloured, waiting []byte
	for total, last := 0, false; !last; {
		n, err := io.ReadFull(text, piece)
		last = errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
		data := piece[:n]
		switch {
		case ctx.Err() != nil:
			return "", context.Cause(ctx)
		case err != nil && !last:
			return "", err
		case total == 0 && isBinary(data):
			return "", ErrBinary
		case total+n > MaxBytes:
			return "", ErrTooLarge
		case total == 0 && looksLikeJSON.Match(data[:min(n, 512)]):
			json = &unquoter{}
		}
		if total += n; json != nil {
			unquoted = json.unquote(unquoted[:0], data)
			data = unquoted
		}
		coloured = append(coloured, data...)
		whole := bytes.LastIndexAny(coloured, " \n") + 1 // no colour code and no character goes on past those
		if last || whole == 0 {
			whole = len(coloured)
		}
		waiting, coloured = bleach(waiting, coloured[:whole]), slices.Delete(coloured, 0, whole)
		if last || len(waiting) > BlockSize-longestWord {
			d.add(waiting)
			waiting = waiting[:0]
		}
	}
	return plain(d.text()), nil
}

// isBinary allows the odd NUL, which terminals and crashes leave in logs.
func isBinary(start []byte) bool {
	odd := 0
	for _, c := range start {
		if c < '\a' || c > '\r' && c < 0x1b {
			odd++
		}
	}
	return odd > 2 && odd*50 > len(start) || bytes.HasPrefix(start, []byte("%PDF"))
}

// digest holds blocks by their number.
type digest struct {
	phrases, trouble *Phrases
	done             []bool // by phrase
	count            int
	kept             map[int][]byte
	forGood          map[int]bool
	troubled         []int // the latest blocks with trouble in or beside them
	squashed, folded []byte
	spare            []byte // the memory of a block that was let go
}

func (d *digest) add(block []byte) {
	number := d.count
	d.count, d.kept[number], d.spare = number+1, append(d.spare[:0], block...), nil
	d.squashed = Squash(d.squashed[:copy(d.squashed, d.squashed[max(0, len(d.squashed)-overlap):])], block)
	d.folded = fold(d.folded[:0], d.squashed)
	d.phrases.search(d.folded, d.done, func(int, int) { d.forGood[number-1], d.forGood[number], d.forGood[number+1] = true, true, true })
	d.trouble.search(d.folded, make([]bool, len(d.trouble.all)), func(int, int) {
		d.troubled = lists.AppendNew(d.troubled, number-1, number, number+1)
	})
	for ; len(d.troubled) > troubledBlocks; d.troubled = slices.Delete(d.troubled, 0, 1) {
		if oldest := d.troubled[0]; oldest <= number-endBlocks {
			d.letGo(oldest)
		}
	}
	if old := number - endBlocks; !slices.Contains(d.troubled, old) {
		d.letGo(old)
	}
}

func (d *digest) letGo(number int) {
	if block, held := d.kept[number]; held && !d.forGood[number] {
		d.spare = block
		delete(d.kept, number)
	}
}

func (d *digest) text() string {
	var text []byte
	for _, number := range slices.Sorted(maps.Keys(d.kept)) {
		if _, follows := d.kept[number-1]; !follows && number > 0 {
			text = append(text, '\n')
		}
		text = append(text, d.kept[number]...)
	}
	return string(text)
}
