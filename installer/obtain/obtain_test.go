package obtain

import (
	"archive/zip"
	"io/fs"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var written = time.Date(2022, time.March, 4, 5, 6, 8, 0, time.UTC)

// zipOf takes names, and links as "name -> target".
func zipOf(t *testing.T, entries ...string) string {
	path := filepath.Join(t.TempDir(), "download.zip")
	file, err := os.Create(path)
	must(t, err)
	defer file.Close()
	archive := zip.NewWriter(file)
	for _, entry := range entries {
		name, target, isLink := strings.Cut(entry, " -> ")
		header := &zip.FileHeader{Name: name, Modified: written}
		if isLink {
			header.SetMode(fs.ModeSymlink | 0o777)
		}
		content, err := archive.CreateHeader(header)
		must(t, err)
		_, err = content.Write([]byte(target))
		must(t, err)
	}
	must(t, archive.Close())
	return path
}

func TestAZipKeepsItsDatesAndOnlyItsOwnLinks(t *testing.T) {
	z, err := ReadZip(zipOf(t, "paper-main/", "paper-main/src/a.py", "paper-main/b.py -> src/a.py", "paper-main/out -> ..", "__MACOSX/._a"))
	must(t, err)
	folder := filepath.Join(t.TempDir(), z.Name)
	leftOut, err := z.Unpack(t.Context(), folder)
	must(t, err)
	info, err := os.Stat(folder + "/b.py")
	must(t, err)
	if z.Name != "paper-main" || !info.ModTime().Equal(written) || !slices.Equal(leftOut, []string{"out"}) {
		t.Errorf("got %s of %v, without %v", z.Name, info.ModTime(), leftOut)
	}
	must(t, os.WriteFile(folder+"/src/a.py", []byte("mine"), 0o644))
	_, err = z.Unpack(t.Context(), folder)
	if content, _ := os.ReadFile(folder + "/src/a.py"); err == nil || string(content) != "mine" {
		t.Errorf("a second time gave %v and %q", err, content)
	}
}

func TestAZipThatWouldWriteElsewhereLeavesNothing(t *testing.T) {
	for _, entries := range [][]string{{"../a.py"}, {`..\a.py`}, {"a.py", "up -> ../..", "up/b.py"}, {"a.py", "a.py"}, {}} {
		parent := t.TempDir()
		z, err := ReadZip(zipOf(t, entries...))
		if err == nil {
			_, err = z.Unpack(t.Context(), parent+"/project")
		}
		if left, _ := os.ReadDir(parent); err == nil || len(left) > 0 {
			t.Errorf("%q gave %v, and left %v", entries, err, left)
		}
	}
}

func TestAddresses(t *testing.T) {
	for text, want := range map[string]string{
		"https://me:secret@git.test/lab/paper.git":     "https://git.test/lab/paper.git paper",
		"git@git.test:lab/paper.git":                   "https://git.test/lab/paper.git paper",
		"example.org/lab/paper/":                       "https://example.org/lab/paper paper",
		"https://git.test/lab/all/tree/v2/vae?tab=one": "https://git.test/lab/all all v2 vae",
		"https://git.test/..":                          "https://git.test/ project",
		"course/week.1/a.py":                           "",
	} {
		got := ""
		if r := ParseAddress(text); r != nil {
			got = strings.TrimSpace(strings.Join([]string{r.Address, r.Name, r.Branch, r.Part}, " "))
		}
		if got != want {
			t.Errorf("%s gave %q", text, got)
		}
	}
}

func TestACloneHasItsFilesAndNoLogin(t *testing.T) {
	program, err := exec.LookPath("git")
	if err != nil {
		t.Skip("the server needs git")
	}
	served := t.TempDir()
	script := "git init -qb main lab/paper && cd lab/paper && echo 1 >a.py && git add . && git -c user.name=A -c user.email=a@mail.test commit -qm One && git tag v1"
	command := exec.Command("sh", "-c", script)
	command.Dir = served
	must(t, command.Run())
	server := httptest.NewServer(&cgi.Handler{Path: program, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + served, "GIT_HTTP_EXPORT_ALL=1"}})
	defer server.Close()
	start := strings.Replace(server.URL, "://", "://me:secret@", 1)
	for place, fault := range map[string]string{"/lab/paper": "", "/lab/paper/tree/v1": "", "/lab/paper/tree/v9": "no branch or tag", "/lab/other": "no repository"} {
		parent, r := t.TempDir(), ParseAddress(start+place)
		err := r.Clone(t.Context(), &http.Client{}, parent+"/paper")
		if left, _ := os.ReadDir(parent); fault != "" {
			if err == nil || !strings.Contains(err.Error(), fault) || len(left) > 0 {
				t.Errorf("%s gave %v, and left %v", place, err, left)
			}
			continue
		}
		must(t, err)
		code, _ := os.ReadFile(parent + "/paper/a.py")
		settings, _ := os.ReadFile(parent + "/paper/.git/config")
		if string(code) != "1\n" || strings.Contains(string(settings), "secret") || !ParseAddress(start+"/lab/paper.git").IsIn(parent+"/paper") {
			t.Errorf("%s gave %q and %s", place, code, settings)
		}
	}
}
