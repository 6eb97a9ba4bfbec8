package job

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"metalready/assets"
	"metalready/probes/base/progress"
)

const keptLogs = 50

// jobLog saves a job's lines, and passes all its events on one at a time.
type jobLog struct {
	path string // "" if the file could not be made; the job runs all the same

	mu   sync.Mutex
	file *os.File
	next progress.Sink
}

func openLog(dir, operation string, next progress.Sink) *jobLog {
	log := &jobLog{next: next}
	_ = os.MkdirAll(dir, 0o755)
	if old, _ := os.ReadDir(dir); len(old) >= keptLogs {
		for _, entry := range old[:len(old)-keptLogs+1] {
			if strings.HasSuffix(entry.Name(), ".log") {
				_ = os.Remove(filepath.Join(dir, entry.Name()))
			}
		}
	}
	name := time.Now().UTC().Format("20060102-150405.000") + "-" + strings.Fields(operation)[0] + ".log"
	if file, err := os.Create(filepath.Join(dir, name)); err == nil {
		log.file, log.path = file, file.Name()
	}
	log.record(progress.Line("MetalReady " + assets.Version + ": " + operation))
	return log
}

func (l *jobLog) record(event progress.Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var line progress.Line
	switch event := event.(type) {
	case progress.Line:
		line = event
	case progress.Stage:
		line = progress.Line("== " + event.Title)
		l.next(event)
	case progress.Training:
		line = progress.Line(fmt.Sprintf("step %d/%d: loss %.4f", event.Step, event.Steps, event.Loss))
		l.next(event)
	default:
		l.next(event)
		return
	}
	l.next(line)
	if l.file != nil {
		fmt.Fprintln(l.file, time.Now().Format(time.TimeOnly), line)
	}
}

func (l *jobLog) close() {
	if l.file != nil {
		l.file.Close()
	}
}
