package scrollback

import "unsafe"

// historyBytes holds about a quarter of a million rows of a usual log.
const historyBytes = 32 << 20

// leftOut stands in place of the oldest row, once older ones have been let go.
var leftOut = Row{Text: "[Earlier output is left out here.]"}

// history is the latest of the rows that can no longer change.
type history struct {
	rows  []Row
	first int // the number of rows[0]
	bytes int
	room  int // the most bytes
}

func (h *history) end() int { return h.first + len(h.rows) }

func (h *history) add(row Row) {
	h.rows = append(h.rows, row)
	h.bytes += row.bytes()
	for h.bytes > h.room {
		h.bytes -= h.rows[0].bytes()
		h.rows[0] = Row{}
		h.rows = h.rows[1:]
		h.first++
	}
}

func (r Row) bytes() int { return int(unsafe.Sizeof(r)) + len(r.Text) + cap(r.Colours) }
