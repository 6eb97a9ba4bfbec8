package scrollback

import (
	"slices"
	"strings"
	"unsafe"
)

// historyBytes holds about a quarter of a million rows of a usual log.
const historyBytes = 20 << 20

// pageRows is how many rows are packed together, and let go together.
const pageRows = 256

// leftOut stands in place of the oldest row, once older ones have been let go.
var leftOut = Row{Text: "[Earlier output is left out here.]"}

// history is the latest of the rows that can no longer change. They are packed into pages, since
// one long slice of them leaves a copy of itself to the collector each time that it moves.
type history struct {
	pages  []*page
	latest []Row // too few for a page
	first  int   // the number of the oldest row
	bytes  int   // of the pages
	room   int   // the most bytes
}

func (h *history) end() int { return h.first + len(h.pages)*pageRows + len(h.latest) }

func (h *history) row(number int) Row {
	index, inPage := (number-h.first)/pageRows, (number-h.first)%pageRows
	if index == len(h.pages) {
		return h.latest[inPage]
	}
	return h.pages[index].row(inPage)
}

func (h *history) add(row Row) {
	h.latest = append(h.latest, row)
	if len(h.latest) < pageRows {
		return
	}
	packed := pack(h.latest)
	h.pages, h.latest = append(h.pages, packed), h.latest[:0]
	h.bytes += packed.bytes()
	for h.bytes > h.room && len(h.pages) > 1 {
		h.bytes -= h.pages[0].bytes()
		h.pages = slices.Delete(h.pages, 0, 1)
		h.first += pageRows
	}
}

// page has its rows' texts end to end, and likewise their colours.
type page struct {
	text      string
	colours   []Colour
	starts    [pageRows + 1]struct{ text, colours int32 }
	continues [pageRows]bool
}

func pack(rows []Row) *page {
	p := &page{}
	var texts [pageRows]string
	var colours [pageRows][]Colour
	for i, row := range rows {
		texts[i], colours[i], p.continues[i] = row.Text, row.Colours, row.Continues
		p.starts[i+1].text = p.starts[i].text + int32(len(row.Text))
		p.starts[i+1].colours = p.starts[i].colours + int32(len(row.Colours))
	}
	p.text, p.colours = strings.Join(texts[:], ""), slices.Concat(colours[:]...)
	return p
}

func (p *page) row(index int) Row {
	from, to := p.starts[index], p.starts[index+1]
	row := Row{Text: p.text[from.text:to.text], Continues: p.continues[index]}
	if to.colours > from.colours {
		row.Colours = p.colours[from.colours:to.colours]
	}
	return row
}

func (p *page) bytes() int { return int(unsafe.Sizeof(*p)) + len(p.text) + cap(p.colours) }
