// Package state is the app's own folder: its records of environments, their manifests,
// the store and the logs.
package state

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"metalready/installer/txn"
	"metalready/probes/base/plainfile"
	"metalready/probes/base/stored"
	"metalready/probes/model/manifest"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
)

// Dir is the app's folder.
type Dir string

func (d Dir) join(parts ...string) string {
	return filepath.Join(append([]string{string(d)}, parts...)...)
}

// Store holds downloads.
func (d Dir) Store() string { return d.join("store") }

// Logs holds a log for each job.
func (d Dir) Logs() string { return d.join("logs") }

// Journal exists while a change is under way.
func (d Dir) Journal() string { return d.join("journal.json") }

// Turn is locked by the instance that is at work.
func (d Dir) Turn() string { return d.join("lock") }

// UseOf is locked by whoever uses or changes an environment.
func (d Dir) UseOf(name string) string { return d.join("locks", "env-"+strings.ToLower(name)) }

// UseOfStore is locked by whoever reads downloads without the turn, or deletes them.
func (d Dir) UseOfStore() string { return d.join("locks", "store") }

// Register is for the links to large drafts. The system's temporary folder, where the links to
// small ones are, may be emptied by the restart after a power cut.
func (d Dir) Register() string { return string(d) }

// DraftPlaces lists the folders in which the app's own files are drafted. Register is one.
func (d Dir) DraftPlaces() []string {
	return []string{d.Register(), d.join("envs"), d.join("manifests")}
}

// Crash is where the window leaves a panic.
func (d Dir) Crash() string { return d.join("crash.txt") }

// CrashesKept gives the file of Crash if it holds a panic, and so is the app's.
func (d Dir) CrashesKept() []string {
	if text, _ := plainfile.Start(d.Crash(), plainfile.Small); strings.Contains(string(text), "goroutine ") {
		return []string{d.Crash()}
	}
	return nil
}

// Launchers holds the scripts that open an environment in other programs.
func (d Dir) Launchers() string { return d.join("open") }

// RecordPath is the record of the environment with that name. Names that differ only in
// case share it, as they share a folder on a Mac.
func (d Dir) RecordPath(name string) string { return d.join("envs", strings.ToLower(name)+".json") }

// ManifestPath is the manifest of one state of an environment.
func (d Dir) ManifestPath(stateID string) string { return d.join("manifests", stateID+".json") }

// Record is what the app knows of an environment that it made.
type Record struct {
	stored.Header
	Name  string    `json:"name"`
	Path  string    `json:"path"`
	Stack string    `json:"stack"`
	Base  string    `json:"base"`            // the Miniforge that it was built with
	Guard bool      `json:"guard,omitempty"` // its stack has one
	SetUp time.Time `json:"set_up"`
	State State     `json:"state"`
	// Project is what it was built from, if anything.
	Project *spec.Project `json:"project,omitempty"`
	// Kept holds earlier states, in the order in which they were set aside. Undo restores the last.
	Kept      []Kept  `json:"kept,omitempty"`
	Kernel    string  `json:"kernel,omitempty"` // the Jupyter kernel's folder
	LastCheck *Result `json:"last_check,omitempty"`
	// Futile is the inventory of files with which a repair failed. While it stays the
	// same, so would the result.
	Futile string `json:"futile,omitempty"`
	// History lists the changes, the oldest first.
	History []report.Event   `json:"history,omitempty"`
	Runs    []report.PastRun `json:"runs,omitempty"` // the latest, oldest first
	// Adopted marks a record that was made up for an environment whose own is lost, and is not saved yet.
	Adopted bool `json:"-"`
}

// State is one content of an environment's folder.
type State struct {
	ID string `json:"id"` // names its manifest
	// History is the first line of conda's history, by which the folder is still known
	// if the app's marker was deleted.
	History string `json:"history,omitempty"`
}

// Kept is a state that a change set aside.
type Kept struct {
	State  State     `json:"state"`
	From   string    `json:"from,omitempty"` // the id of the state that replaced it
	Path   string    `json:"path,omitempty"` // "" if the environment's folder was absent
	Before Kind      `json:"before"`         // the change that replaced it
	Time   time.Time `json:"time"`
	// Faults is a digest of its drift when it was set aside, or with Partial of its files.
	Faults string `json:"faults"`
	// Partial says that Path holds only the files that the change replaced. Format 1 kept whole folders.
	Partial bool   `json:"partial,omitempty"`
	Damage  string `json:"damage,omitempty"` // what was wrong with it, in words
}

// Result is a finished check, with what it depended on.
type Result struct {
	Time     time.Time        `json:"time"`
	Verdict  report.Verdict   `json:"verdict"`
	Summary  string           `json:"summary"`
	Checks   []report.Check   `json:"checks,omitempty"`
	Findings []report.Finding `json:"findings,omitempty"`
	System   string           `json:"system,omitempty"`   // the system's version and build
	Packages string           `json:"packages,omitempty"` // a digest of what was installed
}

var namePattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,47}$`)

// CheckName refuses names that conda, a shell or a path would read as something else.
func CheckName(name string) error {
	if !namePattern.MatchString(name) || slices.Contains([]string{"base", "root"}, strings.ToLower(name)) {
		return report.BadRequest(strconv.Quote(name)+" cannot be an environment's name",
			"Use up to 48 letters, digits, dots, dashes and underscores, starting with a letter or digit. conda reserves base and root.")
	}
	return nil
}

// Record reads an environment's record, or gives nil if there is none.
func (d Dir) Record(name string) (*Record, error) {
	if !namePattern.MatchString(name) {
		return nil, nil
	}
	var record Record
	err := stored.Read(d.RecordPath(name), &record)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil && !record.sound(name) {
		err = errors.New(d.RecordPath(name) + " names paths that MetalReady would not have made")
	}
	if errors.Is(err, stored.ErrNewer) {
		return nil, report.NewProblem(report.AppTooOld, "The record of "+name+" is from a newer MetalReady", err.Error(), "Update the app.")
	}
	if err != nil {
		return nil, report.NewProblem(report.RecordCorrupt, "The record of "+name+" is damaged", err.Error(),
			"Run `metalready setup --name "+name+"`, which takes the environment back as it is.")
	}
	upgradeRecord(&record)
	return &record, nil
}

// Follow repeats in the record what has to be known of a state without reading its manifest.
func (r *Record) Follow(sealed *manifest.Manifest) {
	r.Stack, r.Guard, r.Project = sealed.Lock.Stack, sealed.Guard, sealed.Spec.Project
}

// SameAs reports whether no change lies between two readings of a record.
func (r *Record) SameAs(other *Record) bool {
	return r.State == other.State && slices.EqualFunc(r.Kept, other.Kept, func(a, b Kept) bool { return a.State == b.State && a.Path == b.Path })
}

// As gives the record as if one of its kept states were the environment.
func (r *Record) As(kept Kept) *Record {
	then := *r
	then.State, then.Path = kept.State, cmp.Or(kept.Path, "/dev/null/absent")
	if target, err := os.Readlink(kept.Path); err == nil && !filepath.IsAbs(target) {
		then.Path = filepath.Join(filepath.Dir(r.Path), target) // the link was made for the environment's place
	}
	return &then
}

// sound guards every later rename and deletion against a damaged or edited record.
func (r *Record) sound(name string) bool {
	soundID := func(s State) bool { return namePattern.MatchString(s.ID) }
	return strings.EqualFold(r.Name, name) && filepath.IsAbs(r.Path) && r.Path == filepath.Clean(r.Path) &&
		strings.HasSuffix(r.Path, "/envs/"+r.Name) && soundID(r.State) &&
		(r.Kernel == "" || strings.HasSuffix(r.Kernel, "/kernels/metalready-"+strings.ToLower(r.Name))) &&
		!slices.ContainsFunc(r.Kept, func(k Kept) bool { return !soundID(k.State) || k.Path != "" && !txn.IsKept(r.Path, k.Path) })
}

// Records reads every record, the one last set up first. The error names those it could not.
func (d Dir) Records() ([]*Record, error) {
	entries, _ := os.ReadDir(d.join("envs"))
	var records []*Record
	var errs []error
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ".json"); ok {
			record, err := d.Record(name)
			if errs = append(errs, err); record != nil {
				records = append(records, record)
			}
		}
	}
	slices.SortFunc(records, func(a, b *Record) int { return b.SetUp.Compare(a.SetUp) })
	return records, errors.Join(errs...)
}

// Encode gives a record's stored form, in this release's format.
func (r *Record) Encode() ([]byte, error) {
	r.Header = stored.Current()
	return stored.Encode(r)
}

// Manifest reads the manifest of the environment's present state. The environment's own
// copy stands in if the app's is lost.
func (d Dir) Manifest(record *Record) (*manifest.Manifest, error) {
	m, err := manifest.Read(d.ManifestPath(record.State.ID))
	if err != nil && !errors.Is(err, stored.ErrNewer) {
		if own, ownErr := manifest.Read(filepath.Join(record.Path, manifest.OwnCopy)); ownErr == nil {
			m, err = own, nil
		}
	}
	if err != nil {
		return nil, err
	}
	return m, upgradeManifest(m)
}

// HistoryHead reads the first line of an environment's conda history, if it is one.
func HistoryHead(prefix string) string {
	data, _ := plainfile.Start(filepath.Join(prefix, "conda-meta", "history"), 100)
	head, _, _ := strings.Cut(string(data), "\n")
	if !strings.HasPrefix(head, "==> ") || !strings.HasSuffix(head, " <==") {
		return ""
	}
	return head
}

// Replaced reports whether someone has deleted the environment and made their own in its place.
func (r *Record) Replaced() bool {
	if txn.MadeBy(r.Path) != "" {
		return false
	}
	_, err := os.Stat(filepath.Join(r.Path, "pyvenv.cfg"))
	head := HistoryHead(r.Path)
	return err == nil || head != "" && head != r.State.History
}
