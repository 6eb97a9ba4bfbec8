// Package kept stores runs: a private folder for each, with its options, output and report.
// The process that attends a run holds its lock, which is all that says that it still goes on.
package kept

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"metalready/probes/base/plainfile"
	"metalready/probes/base/stored"
	"metalready/probes/model/report"
)

// mostEnded is how many runs that have ended are kept.
const mostEnded = 50

// Store is the folder of all runs.
type Store string

// Run is the folder of one.
type Run string

// Entry is what run.json holds.
type Entry struct {
	stored.Header
	report.KeptRun
	Command Command `json:"options"`
	// Detached says that a runner of its own attends it, and not the terminal's MetalReady.
	Detached bool `json:"detached,omitempty"`
	// Begun says that the program has been started.
	Begun bool `json:"begun,omitempty"`
}

// Command says what to run, and how.
type Command struct {
	Env       string   `json:"env"`
	Program   string   `json:"program"` // a script, a notebook or a command, or with Module a module's name
	Module    bool     `json:"module,omitempty"`
	Args      []string `json:"args,omitempty"`
	Dir       string   `json:"dir,omitempty"` // "" is the current folder
	Device    string   `json:"device,omitempty"`
	CUDAAsMPS bool     `json:"cuda_as_mps,omitempty"`
	TF1       bool     `json:"tf1,omitempty"`
	NoVerify  bool     `json:"no_verify,omitempty"`
	TraceNaN  bool     `json:"trace_nan,omitempty"`
}

type storedReport struct {
	stored.Header
	Report *report.Report `json:"report"`
}

// ID gives the run's number.
func (r Run) ID() string { return filepath.Base(string(r)) }

func (r Run) file(name string) string { return filepath.Join(string(r), name) }

// All gives the runs, the newest first.
func (s Store) All() []Run {
	var runs []Run
	for _, path := range plainfile.List(string(s), func(e fs.DirEntry) bool { return e.IsDir() && number(e.Name()) > 0 }) {
		runs = append(runs, Run(path))
	}
	slices.SortFunc(runs, func(a, b Run) int { return cmp.Compare(number(b.ID()), number(a.ID())) })
	return runs
}

func number(id string) int {
	n, err := strconv.Atoi(id)
	if err != nil || strconv.Itoa(n) != id {
		return 0
	}
	return n
}

// Find gives a run by its number.
func (s Store) Find(id string) (Run, bool) {
	run := Run(filepath.Join(string(s), id))
	return run, number(id) > 0 && plainfile.Present(run.file("run.json"))
}

// Create makes a run's folder, and gives the lock that keeps it running until it is closed.
func (s Store) Create(entry Entry) (Run, *os.File, error) {
	if err := os.MkdirAll(string(s), 0o700); err != nil {
		return "", nil, err
	}
	run, err := s.claimNumber()
	if err != nil {
		return "", nil, err
	}
	lock, err := os.OpenFile(run.file("lock"), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return "", nil, err
	}
	entry.Header, entry.ID, entry.State = stored.Current(), run.ID(), report.Running
	if err := errors.Join(unix.Flock(int(lock.Fd()), unix.LOCK_EX), run.Save(entry)); err != nil {
		lock.Close()
		return "", nil, errors.Join(err, run.Delete())
	}
	s.prune()
	return run, lock, nil
}

func (s Store) claimNumber() (Run, error) {
	next := 1
	if runs := s.All(); len(runs) > 0 {
		next = number(runs[0].ID()) + 1
	}
	for ; ; next++ {
		path := filepath.Join(string(s), strconv.Itoa(next))
		if err := os.Mkdir(path, 0o700); !errors.Is(err, fs.ErrExist) {
			return Run(path), err
		}
	}
}

func (s Store) prune() {
	ended := s.Ended()
	for _, run := range ended[min(len(ended), mostEnded):] {
		_ = run.Delete() // it only takes room
	}
}

// Ended gives the runs that are over, the newest first. It leaves out one that is just being made.
func (s Store) Ended() []Run {
	return slices.DeleteFunc(s.All(), func(run Run) bool {
		folder, err := os.Stat(string(run))
		isUnborn := !plainfile.Present(run.file("run.json")) && err == nil && time.Since(folder.ModTime()) < time.Minute
		return isUnborn || run.IsAttended()
	})
}

// IsAttended reports whether the run's lock is held.
func (r Run) IsAttended() bool {
	lock, err := os.Open(r.file("lock"))
	if err != nil {
		return false
	}
	defer lock.Close()
	return errors.Is(unix.Flock(int(lock.Fd()), unix.LOCK_SH|unix.LOCK_NB), unix.EWOULDBLOCK)
}

// Read gives a run's entry. One that says that it runs, and has no one attending it, is lost.
func (r Run) Read() (Entry, error) {
	isAttended := r.IsAttended() // asked first: the entry is saved before the lock is let go
	var entry Entry
	err := stored.Read(r.file("run.json"), &entry)
	if entry.State == report.Running && !isAttended {
		entry.State, entry.Verdict, entry.Finished = report.Lost, report.Warn, r.lastWritten(entry.Started)
		entry.Summary = "It was cut off: MetalReady's runner was killed, or the machine went down. Its output up to then is kept."
	}
	return entry, err
}

// Save replaces the entry.
func (r Run) Save(entry Entry) error { return r.write("run.json", entry) }

func (r Run) write(name string, value stored.Value) error {
	data, err := stored.Encode(value)
	if err != nil {
		return err
	}
	return stored.WritePrivate(r.file(name), data)
}

// SaveReport keeps the report of a run that has ended.
func (r Run) SaveReport(result *report.Report) error {
	return r.write("report.json", storedReport{stored.Current(), result})
}

// Report gives nil until the run has one.
func (r Run) Report() *report.Report {
	var kept storedReport
	if stored.Read(r.file("report.json"), &kept) != nil {
		return nil
	}
	return kept.Report
}

// Files lists what the app wrote for the run, with the entry last.
func (r Run) Files() []string {
	files := r.segments()
	for _, name := range []string{"report.json", "live.json", "live.new", "stop", "lock", "run.json"} {
		files = append(files, r.file(name))
	}
	return files
}

// Delete removes what the app wrote, and the folder if that was all.
func (r Run) Delete() error {
	var errs []error
	for _, path := range append(r.Files(), r.file(inputName)) {
		if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
			errs = append(errs, err)
		}
	}
	_ = os.Remove(string(r))
	return errors.Join(errs...)
}
