package transient

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func namesIn(folder string) []string {
	names, _ := filepath.Glob(folder + "/*")
	return names
}

// TestMain plays an instance that is killed at work, if it is given folders to work in.
func TestMain(m *testing.M) {
	if out := os.Getenv("DIE_DRAFTING_IN"); out != "" {
		_, _ = Folder("", "build")
		_, _ = NewDraft(out+"/course.metalpack", 0o644, os.TempDir())
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
	}
	os.Exit(m.Run())
}

func TestOnlyWhatTheDeadLeftIsAbandoned(t *testing.T) {
	temp, out := t.TempDir(), filepath.Join(t.TempDir(), "stick")
	must(t, os.Mkdir(out, 0o755))
	_, err := Folder(temp, "run")
	must(t, err)
	live, err := NewDraft(out+"/live", 0o644, temp)
	must(t, err)
	defer live.Discard()
	must(t, errors.Join(os.Mkdir(temp+"/metalready-notes-2024-01", 0o755), os.WriteFile(out+"/course.metalpack", nil, 0o644)))
	staying := slices.Concat(namesIn(temp), namesIn(out))

	killed := exec.Command(os.Args[0])
	killed.Env = []string{"DIE_DRAFTING_IN=" + out, "TMPDIR=" + temp}
	_ = killed.Run()

	must(t, os.Rename(out, out+"-unplugged"))
	if paths := Abandoned(temp); len(paths) != 1 {
		t.Errorf("only the folder can go while the draft's disk is away: %v", paths)
	}
	must(t, os.Rename(out+"-unplugged", out))
	abandoned := Abandoned(temp)
	for _, path := range abandoned {
		must(t, os.Remove(path))
	}
	if left := slices.Concat(namesIn(temp), namesIn(out)); len(abandoned) != 3 || !slices.Equal(left, staying) {
		t.Errorf("deleting %v left %v", abandoned, left)
	}
}

func TestALinkDoomsNothingButItsOwnDraft(t *testing.T) {
	temp := t.TempDir()
	link := temp + "/metalready-draft-pid999999999-1"
	must(t, errors.Join(os.WriteFile(temp+"/thesis", nil, 0o644), os.Symlink(temp+"/thesis", link)))
	if paths := Abandoned(temp); !slices.Equal(paths, []string{link}) {
		t.Error(paths)
	}
}

func TestADraftKeepsAPrivateFilePrivate(t *testing.T) {
	folder := t.TempDir()
	path := folder + "/lock.json"
	must(t, os.WriteFile(path, []byte("old"), 0o600))
	draft, err := NewDraft(path, 0o644, folder)
	must(t, err)
	_, err = draft.WriteString("new")
	must(t, errors.Join(err, draft.Commit()))
	draft.Discard()
	info, err := os.Stat(path)
	must(t, err)
	if content, _ := os.ReadFile(path); string(content) != "new" || info.Mode() != 0o600 || len(namesIn(folder)) != 1 {
		t.Errorf("got %q with %v, in %v", content, info.Mode(), namesIn(folder))
	}
}
