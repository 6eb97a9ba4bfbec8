package watch

import (
	"bufio"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const (
	mostEvents = 20_000
	readEvery  = 200 * time.Millisecond
)

// eventReader reads events.jsonl as it grows, and keeps each different event once. Workers
// repeat each other's, and a crash may cut one short.
type eventReader struct {
	path    string
	offset  int64
	seen    map[event]bool
	events  []event
	alerted map[string]bool
	alert   func(string)
}

// followEvents reads until ctx ends, and then to the end of the file.
func followEvents(ctx context.Context, folder string, alert func(string)) []event {
	r := eventReader{path: filepath.Join(folder, "events.jsonl"), seen: map[event]bool{}, alerted: map[string]bool{}, alert: alert}
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-time.After(readEvery):
			r.readOn()
		}
	}
	r.readOn()
	return r.events
}

func (r *eventReader) readOn() {
	file, err := os.Open(r.path)
	if err != nil {
		return
	}
	defer file.Close()
	if _, err := file.Seek(r.offset, 0); err != nil {
		return
	}
	for lines := bufio.NewReader(file); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return
		}
		r.offset += int64(len(line))
		var e event
		if json.Unmarshal(line, &e) == nil && !r.seen[e] {
			r.take(e)
		}
	}
}

func (r *eventReader) take(e event) {
	alert := alertOf(e)
	if len(r.events) >= mostEvents && alert == "" {
		return
	}
	r.seen[e] = true
	e.Device = strings.ToUpper(e.Device)
	r.events = append(r.events, e)
	if alert != "" && !r.alerted[alert] {
		r.alerted[alert] = true
		r.alert(alert)
	}
}
