package home

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"metalready/app/state"
	"metalready/probes/base/stored"
	"metalready/probes/model/spec"
)

// newHome has the environments thesis and thesis-old of ~/thesis, loose of ~/loose.py, and last,
// which has no project and was set up last. ~/theirs has a .venv, and so has the home folder.
func newHome(t *testing.T) *Home {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("METALREADY_HOME", "")
	h, err := New()
	must(t, err)
	for _, file := range []string{"thesis/src/train.py", "thesis/inner/a.py", "loose.py", "notes/a", "theirs/.venv/pyvenv.cfg", "theirs/src/a", ".venv/pyvenv.cfg"} {
		must(t, stored.WriteBytes(filepath.Join(h.UserHome, file), nil))
	}
	must(t, os.Symlink(h.UserHome+"/thesis/src", h.UserHome+"/shortcut"))
	for i, one := range []struct {
		name    string
		project *spec.Project
	}{
		{"thesis-old", &spec.Project{Folder: h.UserHome + "/thesis"}},
		{"inner", &spec.Project{Folder: h.UserHome + "/thesis/inner"}},
		{"thesis", &spec.Project{Folder: h.UserHome + "/thesis"}},
		{"loose", &spec.Project{Folder: h.UserHome, Files: []string{h.UserHome + "/loose.py"}}},
		{"last", nil},
	} {
		record := state.Record{Name: one.name, Path: h.UserHome + "/base/envs/" + one.name, Project: one.project, State: state.State{ID: "id"}, SetUp: time.Unix(int64(i), 0)}
		data, err := record.Encode()
		must(t, err)
		must(t, stored.WriteBytes(h.State.RecordPath(one.name), data))
	}
	return h
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestTheFolderDecidesTheEnvironment(t *testing.T) {
	h := newHome(t)
	for _, c := range []struct{ in, env, program, want string }{
		{"thesis", "", ".", "thesis, and says so"},
		{"thesis/src", "", ".", "thesis, and says so"},
		{"shortcut", "", ".", "thesis, and says so"},
		{"thesis/inner", "", ".", "inner, and says so"},
		{"theirs/src", "", ".", ".venv, and says so"},
		{".", "", ".", "last"},
		{"notes", "", ".", "last"},
		{".", "", "loose.py", "loose, and says so"},
		{"theirs", "", "../thesis/src", "thesis, and says so"},
		{"thesis", "", "../notes", "thesis, and says so"},
		{"thesis", "last", ".", "last"},
		{"notes", "~/thesis", ".", "thesis, and says so"},
		{"thesis/src", ".", ".", "thesis, and says so"},
		{"thesis", "src", ".", "an error"},
		{"thesis", "./typo", ".", "an error"},
	} {
		t.Chdir(filepath.Join(h.UserHome, c.in))
		found, err := h.FindFor(c.env, c.program)
		got := filepath.Base(found.Path)
		if err != nil {
			got = "an error"
		} else if strings.Contains(found.Chosen, got) {
			got += ", and says so"
		}
		if got != c.want {
			t.Errorf("%+v: got %s (%v)", c, got, err)
		}
	}
}

func TestNoChangeGoesToAnEnvironmentThatWasNotMeant(t *testing.T) {
	h := newHome(t)
	t.Chdir(h.UserHome + "/theirs")
	if record, err := h.FindOurs(""); err == nil {
		t.Errorf("in a project with its own environment, %s would be changed", record.Name)
	}
	t.Chdir(h.UserHome + "/thesis")
	if record, err := h.FindOursSurely(""); err == nil {
		t.Errorf("of a project's two environments, %s would be removed", record.Name)
	}
	_, err := h.FindOursSurely("thesis")
	must(t, err)
}
