package job

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"metalready/assets"
	"metalready/probes/base/plainfile"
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

var logName = regexp.MustCompile(`^\d{8}-\d{6}\.\d{3}-[a-z-]+\.log$`)

// LogsIn lists the app's logs, the oldest first. The folder may hold the user's files too.
func LogsIn(dir string) []string {
	return plainfile.List(dir, func(entry os.DirEntry) bool {
		return entry.Type().IsRegular() && logName.MatchString(entry.Name())
	})
}

// RunOperation begins the operation of a job that runs the user's program, and so ends its log's name.
const RunOperation = "script"

// IsLogOfRun reports whether a log may hold what the user's program printed. Early ones were named "run".
func IsLogOfRun(path string) bool {
	return strings.HasSuffix(path, "-"+RunOperation+".log") || strings.HasSuffix(path, "-run.log")
}

// closeToOthers makes private the logs that earlier releases left readable by all.
func closeToOthers(dir string) {
	for _, path := range LogsIn(dir) {
		info, err := os.Stat(path)
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			_ = os.Chmod(path, 0o600) // a disk that has no modes is no reason to stop
		}
	}
}

func openLog(dir, operation string, next progress.Sink) *jobLog {
	log := &jobLog{next: next}
	_ = os.MkdirAll(dir, 0o700)
	old := LogsIn(dir)
	for _, path := range old[:max(0, len(old)-keptLogs+1)] {
		_ = os.Remove(path)
	}
	name := time.Now().UTC().Format("20060102-150405.000") + "-" + strings.Fields(operation)[0] + ".log"
	if file, err := os.OpenFile(filepath.Join(dir, name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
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
