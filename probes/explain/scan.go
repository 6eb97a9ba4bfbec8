package explain

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"

	"metalready/probes/model/report"
	"metalready/probes/plaintext"
)

// MaxBytes is the most text that is read.
const MaxBytes = 256 << 20

const (
	pieceSize = 256 << 10
	// margin is the context that is kept on both sides of a match.
	margin = 4 << 10
	// gap is how far after its start the rest of a phrase may come.
	gap = 300
)

// ErrTooLarge refuses input beyond MaxBytes.
var ErrTooLarge = report.BadRequest("That log is over the limit of 256 MB", "Give only its end, for example with tail -c 10000000.")

var errBinary = report.BadRequest("That is not text", "Give the log itself: plain text, a notebook or a crash report.")

// scan is what a log was found to hold. Its memory does not grow with the log.
type scan struct {
	*catalogue
	seen        map[string]bool
	done        []bool // by phrase
	particulars map[string]map[string]string
	empty       bool
}

func (s *scan) read(ctx context.Context, input io.Reader) error {
	text, piece := plaintext.Decode(input), make([]byte, pieceSize)
	var json *unquoter
	var squasher squasher
	var unquoted, window, folded []byte
	for total, from := 0, 0; ; {
		n, err := io.ReadFull(text, piece)
		last := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
		data := piece[:n]
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case err != nil && !last:
			return err
		case total == 0 && isBinary(data):
			return errBinary
		case total+n > MaxBytes:
			return ErrTooLarge
		case total == 0 && looksLikeJSON.Match(data[:min(n, 512)]):
			json = &unquoter{}
		}
		if total += n; json != nil {
			unquoted = json.unquote(unquoted[:0], data)
			data = unquoted
		}
		window = squasher.squash(window, data)
		folded = fold(folded[:0], window)
		s.empty = s.empty && len(window) == 0
		if last {
			s.search(window, folded, from, len(window))
			return nil
		}
		if len(window) > 2*margin { // the rest waits for its context
			s.search(window, folded, from, len(window)-margin)
			window, from = window[:copy(window, window[len(window)-2*margin:])], margin
		}
	}
}

// isBinary allows the odd NUL, which terminals and crashes leave in logs.
func isBinary(start []byte) bool {
	start = start[:min(len(start), 8192)]
	odd := 0
	for _, c := range start {
		if c < '\a' || c > '\r' && c < 0x1b {
			odd++
		}
	}
	return odd > 2 && odd*50 > len(start) || bytes.HasPrefix(start, []byte("%PDF"))
}

func (s *scan) search(window, folded []byte, from, to int) {
	for at := from; at < min(to, len(folded)-1); at++ {
		for _, i := range s.byStart[uint16(folded[at])<<8|uint16(folded[at+1])] {
			if p := &s.phrases[i]; !s.done[i] && p.startsAt(folded[at:]) {
				s.done[i], s.seen[p.text] = true, true
				s.noteParticulars(p.text, window[max(0, at-margin):at], window[at:min(len(window), at+margin)])
			}
		}
	}
}

func (p *phrase) startsAt(text []byte) bool {
	if len(p.start) > 2 && (len(text) < 3 || text[2] != p.start[2]) || !bytes.HasPrefix(text, p.start) {
		return false
	}
	rest := text[len(p.start):min(len(text), len(p.start)+gap)]
	for _, part := range p.after {
		var found bool
		if _, rest, found = bytes.Cut(rest, part); !found {
			return false
		}
	}
	return true
}

// noteParticulars reads names and versions around the first phrase of a sign.
func (s *scan) noteParticulars(text string, before, after []byte) {
	for _, f := range s.failures {
		if !slices.ContainsFunc(f.Signs, func(sign string) bool { return terms(sign)[0] == text }) {
			continue
		}
		if s.particulars[f.ID] == nil {
			s.particulars[f.ID] = map[string]string{}
		}
		for name, pattern := range f.patterns {
			match := pattern.FindSubmatch(after)
			if match == nil {
				match = pattern.FindSubmatch(slices.Concat(before, after))
			}
			if match != nil && s.particulars[f.ID][name] == "" {
				value := bytes.Join(match[1:], nil) // of alternatives, one group is set
				s.particulars[f.ID][name] = string(value[:min(len(value), 200)])
			}
		}
	}
}
