package state_test

import (
	"archive/tar"
	"bytes"
	"compress/bzip2"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"metalready/app/cli"
	"metalready/app/engine"
	"metalready/probes/base/child"
	"metalready/probes/model/manifest"
	"metalready/probes/model/report"
)

// asProgram makes the test binary the command line.
const asProgram = "METALREADY_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		os.Exit(cli.Main(engine.New))
	}
	os.Exit(m.Run())
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// home is one of an earlier release's home folders, unpacked. See testdata/releases/README.md.
type home struct {
	*testing.T
	path string
}

func thaw(t *testing.T, commit, moment string) home {
	file, err := os.Open("testdata/releases/" + commit + ".tar.bz2")
	must(t, err)
	defer file.Close()
	path, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	h, archive, contents := home{t, path}, tar.NewReader(bzip2.NewReader(file)), map[string][]byte{}
	for {
		entry, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return h
		}
		must(t, err)
		contents[entry.Name], err = io.ReadAll(archive)
		must(t, err)
		name, wanted := strings.CutPrefix(entry.Name, moment+"/")
		if !wanted {
			continue
		}
		must(t, os.MkdirAll(filepath.Dir(h.join(name)), 0o755))
		switch entry.Typeflag {
		case tar.TypeDir:
			err = os.MkdirAll(h.join(name), 0o755)
		case tar.TypeSymlink:
			err = os.Symlink(entry.Linkname, h.join(name))
		case tar.TypeLink:
			err = os.WriteFile(h.join(name), h.relocate(name, contents[entry.Linkname]), entry.FileInfo().Mode())
		default:
			err = os.WriteFile(h.join(name), h.relocate(name, contents[entry.Name]), entry.FileInfo().Mode())
		}
		// Recovery compares files' ages, so the order of unpacking must not show.
		must(t, err, unix.Lutimes(h.join(name), make([]unix.Timeval, 2)))
	}
}

var journaledFile = regexp.MustCompile(`[A-Za-z0-9+/=]{400,}`)

// relocate puts this home's path into a file.
func (h home) relocate(name string, content []byte) []byte {
	if strings.HasSuffix(name, manifest.OwnCopy) { // a kept state's digest covers it
		return content
	}
	move := func(text []byte) []byte { return bytes.ReplaceAll(text, []byte("/home/user"), []byte(h.path)) }
	if name == ".metalready/journal.json" {
		content = journaledFile.ReplaceAllFunc(content, func(encoded []byte) []byte {
			decoded, err := base64.StdEncoding.AppendDecode(nil, encoded)
			must(h.T, err)
			return base64.StdEncoding.AppendEncode(nil, move(decoded))
		})
	}
	return move(content)
}

func (h home) join(name string) string { return filepath.Join(h.path, name) }

func (h home) read(name string) []byte {
	h.Helper()
	content, err := os.ReadFile(h.join(name))
	must(h.T, err)
	return content
}

func (h home) has(name string) bool {
	_, err := os.Lstat(h.join(name))
	return err == nil
}

// run runs today's command line with no network, and demands an exit status.
func (h home) run(status int, args ...string) *report.Report {
	h.Helper()
	self, err := os.Executable()
	must(h.T, err)
	const nowhere = "http://127.0.0.1:1"
	cmd := exec.Command(self, append([]string{"--json"}, args...)...)
	cmd.Env = []string{asProgram + "=1", "HOME=" + h.path, "PATH=" + child.SystemPath, "HTTP_PROXY=" + nowhere, "HTTPS_PROXY=" + nowhere}
	cmd.Dir = h.path
	printed, _ := cmd.Output()
	var result report.Report
	if err := json.Unmarshal(printed, &result); err != nil || cmd.ProcessState.ExitCode() != status {
		h.Fatalf("metalready %s: %s, want %d (%v)\n%s", args, cmd.ProcessState, status, err, printed)
	}
	return &result
}

// pack puts the pack together again, with holes for its archives.
func (h home) pack() (path string) {
	file, err := os.Create(h.join("thesis.metalpack"))
	must(h.T, err)
	_, err = file.Write(h.read("thesis.metalpack.start"))
	must(h.T, err)
	const block = 512
	for line := range strings.Lines(string(h.read("thesis.metalpack.entries"))) {
		fields := strings.Fields(line)
		size, err := strconv.ParseInt(fields[1], 10, 64)
		must(h.T, err, tar.NewWriter(file).WriteHeader(&tar.Header{Name: fields[0], Size: size, Mode: 0o644, Format: tar.FormatGNU}))
		_, err = file.Seek((size+block-1)/block*block, io.SeekCurrent)
		must(h.T, err)
	}
	must(h.T, tar.NewWriter(file).Close(), file.Close())
	return file.Name()
}
