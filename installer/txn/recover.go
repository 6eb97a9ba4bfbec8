package txn

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"metalready/probes/base/stored"
	"metalready/probes/model/report"
)

// Unfinished gives the folders that an unfinished transaction is changing.
func (m Manager) Unfinished() []string {
	t, _ := m.read()
	return t.Folders()
}

// Folders lists what the transaction will change.
func (i Intent) Folders() []string {
	folders := []string{i.Target}
	for _, doomed := range i.Discard {
		folders = append(folders, doomed.Path)
	}
	return folders
}

func (m Manager) read() (*Txn, error) {
	t := &Txn{manager: m}
	switch err := stored.Read(m.Journal, t); {
	case err != nil:
		return t, err
	case !filepath.IsAbs(t.Target) || t.ID == "" || strings.ContainsAny(t.ID, "./"):
		return t, errors.New("it names no change")
	case t.Patch != nil && !t.Patch.local() || !allLocal(t.carried()):
		return t, errors.New("it names a file outside the environment")
	}
	return t, nil
}

// Recover completes or takes back an interrupted transaction, and says what it did.
func (m Manager) Recover() (string, error) {
	t, err := m.read()
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", nil
	case errors.Is(err, stored.ErrNewer):
		return "", report.NewProblem(report.AppTooOld, "A newer MetalReady left a change unfinished", m.Journal, "Start that one, or update the app.")
	case errors.Is(err, fs.ErrPermission):
		return "", err
	case err != nil:
		return m.setJournalAside()
	}
	finish, outcome := t.finish, " at its very end, and has now been completed."
	if t.Effects == nil {
		finish, outcome = func() error { return t.stuck(t.rollback()) }, ". Everything is back as it was before it."
	}
	if err := finish(); err != nil {
		return strings.Join(t.Notes, " "), err
	}
	return strings.Join(append([]string{"The " + t.Operation + " was interrupted" + outcome}, t.Notes...), " "), nil
}

func (m Manager) setJournalAside() (string, error) {
	aside := m.Journal + time.Now().Format(".damaged-20060102-150405.000")
	if err := os.Rename(m.Journal, aside); err != nil {
		return "", err
	}
	return fmt.Sprintf("The notes of an interrupted change could not be read, and are now in %s. Nothing was deleted. "+
		"Run `metalready doctor --deep` on the environment that was being changed.", aside), nil
}

// Stuck is the error of a transaction that can be neither finished nor taken back for now.
type Stuck struct {
	Operation string
	Cause     error
}

func (s *Stuck) Error() string { return "the " + s.Operation + " is unfinished: " + s.Cause.Error() }

func (t *Txn) stuck(err error) error {
	if err == nil {
		return nil
	}
	return &Stuck{t.Operation, err}
}
