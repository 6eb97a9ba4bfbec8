package translate

import (
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"metalready/probes/base/stored"
	"metalready/probes/model/spec"
	"metalready/probes/pyenv"
)

func TestALineMeansTheSameTypedAndInAFile(t *testing.T) {
	dir := t.TempDir()
	folder := filepath.Join(dir, "HW #2")
	if err := stored.WriteBytes(folder+"/setup.py", nil); err != nil {
		t.Fatal(err)
	}
	const git, mac = "git+https://host.test/lib.git@v1", `sys_platform=="darwin"`
	fromGit := spec.Request{Manager: pyenv.Pip, Line: git, Direct: true}
	for _, c := range []struct {
		typed, written, marker string
		want                   spec.Request
	}{
		{typed: git + ";" + mac, marker: mac, want: fromGit},
		{typed: git + " ; " + mac, marker: mac, want: fromGit},
		{typed: "lib @ " + git + "; " + mac, marker: mac, want: fromGit},
		{typed: "numpy>=1.20.*", want: spec.Request{Manager: pyenv.Pip, Name: "numpy", Line: "numpy>=1.20"}},
		{typed: "ffmpeg[version='>=6']", want: spec.Request{Manager: pyenv.Conda, Name: "ffmpeg", Line: "ffmpeg>=6"}},
		{typed: "./HW #2", written: "-e './HW #2' # mine", want: spec.Request{Manager: pyenv.Pip, Line: folder, Direct: true, Editable: true}},
	} {
		typed, marker, err := spec.ParsePip(c.typed, dir, c.want.Editable)
		file, text := "requirements.txt", c.typed
		if c.written != "" {
			text = c.written
		}
		if c.want.Manager == pyenv.Conda {
			file, text = "environment.yml", "dependencies:\n- "+text
			typed, err = spec.ParseConda(c.typed)
		}
		if err != nil {
			t.Fatal(err)
		}
		if typed.Direct {
			typed.Name = "" // the build tells it
		}
		filed := translatedAt(t, "m4", "", filepath.Join(dir, file), text).rows[0]
		if diff := cmp.Diff([]spec.Request{c.want, c.want}, []spec.Request{typed, filed.request}); diff != "" {
			t.Errorf("%s: %s", c.typed, diff)
		}
		if marker != c.marker || filed.Marker != c.marker {
			t.Errorf("%s has the marker %q, and in a file %q", c.typed, marker, filed.Marker)
		}
	}
}
