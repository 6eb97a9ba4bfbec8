package memo

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func onlyFile(t *testing.T, folder Folder) string {
	entries, err := os.ReadDir(string(folder))
	if err != nil || len(entries) != 1 {
		t.Fatalf("got %v, %v", entries, err)
	}
	return filepath.Join(string(folder), entries[0].Name())
}

func TestAnAnswerIsOnlyForItsQuestionAndCannotBeReadOtherwise(t *testing.T) {
	folder, question := Folder(t.TempDir()+"/memo"), []string{"page", "me:secret"}
	folder.Put(question, []byte("a link with a secret"))
	if got, found := folder.Get(question); !found || string(got) != "a link with a secret" {
		t.Errorf("got %q, %t", got, found)
	}
	for _, other := range [][]string{{"page", "you:secret"}, {"pageme", ":secret"}, {"page"}} {
		if _, found := folder.Get(other); found {
			t.Errorf("%q has an answer", other)
		}
	}
	path := onlyFile(t, folder)
	if data, _ := os.ReadFile(path); bytes.Contains(data, []byte("secret")) {
		t.Error("the file shows the secret")
	}
	for _, private := range []string{string(folder), path} {
		if info, err := os.Stat(private); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is open to others: %v", private, err)
		}
	}
}

func TestAnyDamageIsAMiss(t *testing.T) {
	folder := Folder(t.TempDir())
	folder.Put("question", []byte("answer"))
	path := onlyFile(t, folder)
	whole, _ := os.ReadFile(path)
	for at := range whole {
		flipped := bytes.Clone(whole)
		flipped[at] ^= 1
		for _, damaged := range [][]byte{flipped, whole[:at]} {
			if err := os.WriteFile(path, damaged, 0o600); err != nil {
				t.Fatal(err)
			}
			if got, found := folder.Get("question"); found {
				t.Fatalf("damage at %d gives %q", at, got)
			}
		}
	}
}

func TestOldAnswersArePruned(t *testing.T) {
	folder := Folder(t.TempDir())
	folder.Put("question", []byte("answer"))
	for _, c := range []struct {
		days time.Duration
		kept bool
	}{{29, true}, {31, false}} {
		folder.Prune(time.Now().Add(c.days * day))
		if _, found := folder.Get("question"); found != c.kept {
			t.Errorf("after %d days: %t", c.days, found)
		}
	}
}
