package project

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

var today = time.Date(2027, time.January, 2, 0, 0, 0, 0, time.UTC)

// runGit has the real program write what the library then reads.
func runGit(t *testing.T, dir, day string, args ...string) {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	command := exec.Command("git", append([]string{"-C", dir, "-c", "user.name=A", "-c", "user.email=a@mail.test"}, args...)...)
	command.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL=/dev/null", "GIT_COMMITTER_DATE="+day+"T12:00:00Z")
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("git %v: %s", args, output)
	}
}

func commit(t *testing.T, dir, day, name, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
	must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	runGit(t, dir, day, "add", ".")
	runGit(t, dir, day, "commit", "-m", "Change "+name)
}

func paper(t *testing.T) string {
	dir := write(t, nil)
	runGit(t, dir, "2020-01-01", "init")
	commit(t, dir, "2020-05-01", "early/run.py", "import numpy\n")
	commit(t, dir, "2021-03-04", "train.py", "import torch\n")
	commit(t, dir, "2022-06-07", "requirements.txt", "torch\n")
	commit(t, dir, "2024-08-09", "README.md", "Cite us.")
	return dir
}

func expectTime(t *testing.T, dir, date, from string) {
	t.Helper()
	if got := mustRead(t, dir).Time(today); got.Date != date || !strings.Contains(got.From, from) {
		t.Errorf("got %+v, want %q from %q", got, date, from)
	}
}

func TestItsTimeIsThatOfTheLastCommitToItsCodeOrNeeds(t *testing.T) {
	dir, elsewhere := paper(t), t.TempDir()
	expectTime(t, dir, "2022-06-07", "last commit")
	expectTime(t, dir+"/early", "2020-05-01", "last commit")
	runGit(t, dir, "2025-01-01", "gc")
	runGit(t, dir, "2025-01-01", "worktree", "add", elsewhere+"/worktree")
	runGit(t, dir, "2025-01-01", "clone", "--shared", dir, elsewhere+"/shared")
	runGit(t, dir, "2025-01-01", "clone", "--depth=1", "file://"+dir, elsewhere+"/shallow")
	expectTime(t, dir, "2022-06-07", "last commit")
	expectTime(t, elsewhere+"/worktree", "2022-06-07", "last commit")
	expectTime(t, elsewhere+"/shared", "2022-06-07", "last commit")
	expectTime(t, elsewhere+"/shallow", "2024-08-09", "last commit")
}

func TestAProjectThatIsBeingWorkedOnIsOfToday(t *testing.T) {
	dir := paper(t)
	must(t, os.WriteFile(dir+"/train.py", []byte("import torch\r\n"), 0o644))
	expectTime(t, dir, "2022-06-07", "last commit")
	must(t, os.WriteFile(dir+"/train.py", []byte("import torch, tqdm\n"), 0o644))
	expectTime(t, dir, "", "train.py has changed since the commit of 2022-06-07")
	commit(t, dir, "2026-12-01", "train.py", "import torch, tqdm\n")
	expectTime(t, dir, "", "lately")
}

func TestWithoutCommitsTheFilesTellTheTime(t *testing.T) {
	dir := write(t, files{"train.py": "import torch", "notes.txt": "mine"})
	written := time.Date(2023, time.April, 5, 12, 0, 0, 0, time.UTC)
	must(t, os.Chtimes(dir+"/train.py", written, written))
	expectTime(t, dir, "2023-04-05", "its files")
	must(t, os.Mkdir(dir+"/.git", 0o755))
	expectTime(t, dir, "2023-04-05", "history cannot be read")
	must(t, os.Chtimes(dir+"/train.py", written, written.AddDate(-43, 0, 0)))
	expectTime(t, dir, "", "do not tell their age")
}
