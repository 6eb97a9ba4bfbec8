package requirements

import (
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"metalready/probes/base/stored"
)

func read(t *testing.T, files map[string]string) (string, error) {
	dir := t.TempDir()
	for name, content := range files {
		if err := stored.WriteBytes(filepath.Join(dir, name), []byte(content)); err != nil {
			t.Fatal(err)
		}
	}
	file, err := Read(dir + "/main.txt")
	var lines []string
	for _, line := range file.Lines {
		lines = append(lines, strings.ReplaceAll(line.String(), dir, "")+line.Marker)
	}
	return strings.Join(append(lines, file.Unused...), "|"), err
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const text = "# for the course\nnumpy==2.0.2 \\\n    --hash=sha256:aa \\\n    --hash=sha256:bb\n\n\tpandas  # tables\n-r sub/more.txt\n-i https://index.example/"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
	for _, saved := range []string{text, "\ufeff" + text + "\n", strings.ReplaceAll(text, "\n", "\r"), utf16} {
		got, err := read(t, map[string]string{"main.txt": saved, "sub/more.txt": "-e .\nx;os_name=='nt'", "sub/setup.py": ""})
		if want := "numpy==2.0.2|pandas|-e /sub|xos_name=='nt'|-i (main.txt, line 8)"; got != want || err != nil {
			t.Errorf("%q gave %q, %v", saved, got, err)
		}
	}
}

func TestEveryBadLineIsNamed(t *testing.T) {
	_, err := read(t, map[string]string{"main.txt": "pip install x\nnumpy\n-r absent.txt\n-r main.txt"})
	for _, want := range []string{"main.txt, line 1: \"pip install x\"", "line 3:", "absent.txt is not a file"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v lacks %q", err, want)
		}
	}
	if _, err := read(t, map[string]string{"main.txt": "-r main.txt\n-r main.txt"}); err == nil || !strings.Contains(err.Error(), "includes itself") {
		t.Error(err)
	}
}
