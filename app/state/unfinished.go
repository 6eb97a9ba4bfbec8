package state

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"metalready/probes/base/address"
	"metalready/probes/base/stored"
)

// Unfinished holds a file for each install that the window has begun and not seen to its end.
func (d Dir) Unfinished() string { return d.join("unfinished") }

// Install is what it takes to start an install again.
type Install struct {
	stored.Header
	ID      string  `json:"-"`     // names its file
	Title   string  `json:"title"` // such as Installing
	Name    string  `json:"name"`  // of the environment or the project
	Request Request `json:"request"`
	// Agreed has a digest of each thing that the user said yes to.
	Agreed []string `json:"agreed,omitempty"`
}

// Request is what the user asked for: a change of Env, a project, an export, or else a bare stack.
type Request struct {
	Name  string `json:"name,omitempty"`
	Stack string `json:"stack,omitempty"`

	Lock string `json:"lock,omitempty"`
	Pack string `json:"pack,omitempty"`

	Project       []string `json:"project,omitempty"` // its folder or files
	AsOf          string   `json:"as_of,omitempty"`
	Python        string   `json:"python,omitempty"`
	Part          string   `json:"part,omitempty"`
	KeepFramework *bool    `json:"keep_framework,omitempty"`

	Env      string   `json:"env,omitempty"`
	Action   string   `json:"action,omitempty"` // without one, the rest is added
	Packages []string `json:"packages,omitempty"`
	Conda    bool     `json:"conda,omitempty"`
	Files    []string `json:"files,omitempty"`
	Editable []string `json:"editable,omitempty"`

	Guesses    []string `json:"guesses,omitempty"`
	MyIndexFor []string `json:"my_index_for,omitempty"`
}

var errMaySecret = errors.New("the request has an address that may hold a login or a token")

func (d Dir) installPath(id string) string { return filepath.Join(d.Unfinished(), id+".json") }

// SaveInstall refuses a request that may hold a secret.
func (d Dir) SaveInstall(install Install) error {
	for _, typed := range slices.Concat(install.Request.Packages, install.Request.Project) {
		if address.Public(typed) != typed {
			return errMaySecret
		}
	}
	install.Header = stored.Current()
	data, err := stored.Encode(install)
	if err != nil {
		return err
	}
	return stored.WritePrivate(d.installPath(install.ID), data)
}

// ForgetInstall deletes one, if it is there.
func (d Dir) ForgetInstall(id string) error {
	err := os.Remove(d.installPath(id))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	_ = os.Remove(d.Unfinished()) // it goes only with the last
	return err
}

// Installs gives the unfinished installs that can be read.
func (d Dir) Installs() (installs []Install) {
	entries, _ := os.ReadDir(d.Unfinished())
	for _, entry := range entries {
		id, isJSON := strings.CutSuffix(entry.Name(), ".json")
		install := Install{ID: id}
		if isJSON && stored.Read(d.installPath(id), &install) == nil && install.Title != "" {
			installs = append(installs, install)
		}
	}
	return installs
}

// InstallFiles lists the files of Installs, and so none of the user's.
func (d Dir) InstallFiles() (paths []string) {
	for _, install := range d.Installs() {
		paths = append(paths, d.installPath(install.ID))
	}
	return paths
}
