package manifest

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"metalready/probes/pyenv"
)

func sealOne(t *testing.T, age time.Duration) (prefix string, sealed []pyenv.Package) {
	prefix = t.TempDir()
	if err := os.WriteFile(prefix+"/a.py", []byte("x = 1"), 0o644); err != nil {
		t.Fatal(err)
	}
	time.Sleep(age)
	sealed, err := Seal(t.Context(), prefix, []pyenv.Package{{Name: "a", Files: []pyenv.File{{Path: "a.py"}}}})
	if err != nil {
		t.Fatal(err)
	}
	return prefix, sealed
}

func TestAnEditIsFoundThoughItKeepsTheSizeAndTheTime(t *testing.T) {
	for _, age := range []time.Duration{0, 0, 0, 50 * time.Millisecond} { // within a tick of the clock, and after
		prefix, sealed := sealOne(t, age)
		before, err := os.Stat(prefix + "/a.py")
		if err = errors.Join(err, os.WriteFile(prefix+"/a.py", []byte("x = 2"), 0o644), os.Chtimes(prefix+"/a.py", before.ModTime(), before.ModTime())); err != nil {
			t.Fatal(err)
		}
		if damage, _ := pyenv.VerifyTouched(t.Context(), prefix, sealed); len(damage) != 1 {
			t.Errorf("an edit %s after the install gave %v", age, damage)
		}
	}
}

func TestOnlyADeepLookHashesAnUntouchedFile(t *testing.T) {
	prefix, sealed := sealOne(t, 50*time.Millisecond)
	if sealed[0].Written == (pyenv.Period{}) {
		t.Skip("this disk's clock is too coarse to go by")
	}
	sealed[0].Files[0].SHA256 = strings.Repeat("0", 64) // as if the disk had decayed
	quick, _ := pyenv.VerifyTouched(t.Context(), prefix, sealed)
	deep, _ := pyenv.Verify(t.Context(), prefix, sealed, true)
	if len(quick) != 0 || len(deep) != 1 {
		t.Errorf("quick: %v, deep: %v", quick, deep)
	}
}
