package runs

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"metalready/app/home"
	"metalready/app/inspect"
)

func TestChangedFilesAreOnlyTheProgramsOwn(t *testing.T) {
	folder := t.TempDir()
	for _, name := range []string{"model.pt", "nohup.out", ".DS_Store", "lesson-run.ipynb"} {
		if err := os.WriteFile(filepath.Join(folder, name), nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(folder)
	r := running{Runner: Runner{&inspect.Inspector{Home: &home.Home{UserHome: t.TempDir()}}}, options: Options{Program: "lesson.ipynb", Dir: folder}}
	got := r.filesWrittenSince(time.Now().Add(-time.Hour), "lesson-run.ipynb")
	if want := []string{filepath.Join(folder, "model.pt")}; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
