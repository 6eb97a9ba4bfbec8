package belongings

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestWhatTheInstallerLeavesAnOrdinaryUserIsNotTheirs(t *testing.T) {
	base := t.TempDir()
	for _, name := range []string{".nonadmin", "notes.txt"} {
		if err := os.WriteFile(filepath.Join(base, name), nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	found, err := InBase(t.Context(), base)
	if err != nil || !slices.Equal(found.Files, []string{"notes.txt"}) {
		t.Errorf("got %+v, %v", found, err)
	}
}
