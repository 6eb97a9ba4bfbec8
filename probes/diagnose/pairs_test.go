//go:build long

package diagnose

import (
	"archive/zip"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"metalready/probes/model/report"
	"metalready/probes/pyenv"
	"metalready/probes/sharedtest"
)

var slow = flag.Bool("slow", false, "try every reported pair")

// wheel downloads a Mac wheel, once, into the user's cache. Any Python's will do.
func wheel(t *testing.T, name, version, arch string) string {
	cache, _ := os.UserCacheDir()
	dir := filepath.Join(cache, "metalready-dev", "wheels", name+"-"+version+"-"+arch)
	var output []byte
	for _, python := range []string{"3.10", "3.9", "3.8", "3.12"} {
		if found, _ := filepath.Glob(dir + "/*.whl"); len(found) == 0 {
			output, _ = exec.Command(filepath.Join(sharedtest.Root(), ".tools/python/bin/python"), "-m", "pip", "download", "--quiet", "--no-deps", "--no-cache-dir",
				"--only-binary=:all:", "--python-version", python, "--platform", "macosx_14_0_"+arch, "--dest", dir, name+"=="+version).CombinedOutput()
		}
	}
	found, _ := filepath.Glob(dir + "/*.whl")
	if len(found) == 0 {
		t.Fatalf("cannot download %s %s: %s", name, version, output)
	}
	return found[0]
}

// unpack lays out a wheel's libraries and name, and says whether it had any library.
func unpack(t *testing.T, wheel, site string) (hasLibraries bool) {
	archive, err := zip.OpenReader(wheel)
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	for _, file := range archive.File {
		library := isLibrary(file.Name)
		if !library && !strings.Contains(file.Name, ".dist-info/") {
			continue
		}
		hasLibraries = hasLibraries || library
		_, name, _ := strings.Cut(file.Name, ".data/purelib/")
		path := filepath.Join(site, cmp.Or(name, file.Name))
		_ = os.MkdirAll(filepath.Dir(path), 0o755)
		from, openErr := file.Open()
		to, err := os.Create(path)
		if err = errors.Join(openErr, err); err == nil {
			_, err = io.Copy(to, from)
		}
		if err := errors.Join(err, to.Close()); err != nil {
			t.Fatal(err)
		}
	}
	return hasLibraries
}

// pair is a TensorFlow, a plug-in, and the name that should be found missing ("" if it loads).
type pair struct{ distribution, version, plugin, arch, missing string }

func predictPairs(t *testing.T, pairs []pair) {
	prefix, unpacked := t.TempDir(), ""
	site := prefix + "/lib/python3.10/site-packages"
	for _, p := range pairs {
		if key := p.distribution + p.version + p.arch; key != unpacked {
			_ = os.RemoveAll(site)
			if unpacked = key; !unpack(t, wheel(t, p.distribution, p.version, p.arch), site) { // a stub for the other name
				other := map[string]string{"tensorflow": "tensorflow-macos", "tensorflow-macos": "tensorflow"}[p.distribution]
				unpack(t, wheel(t, other, p.version, p.arch), site)
			}
		}
		old, _ := filepath.Glob(site + "/tensorflow_metal-*")
		for _, path := range old {
			_ = os.RemoveAll(path)
		}
		unpack(t, wheel(t, "tensorflow-metal", p.plugin, p.arch), site)
		findings, _, err := Inspect(t.Context(), Request{Env: pyenv.Read(prefix), UserHome: prefix})
		at := slices.IndexFunc(findings, func(f report.Finding) bool { return strings.HasPrefix(f.ID, "metal-plugin-") })
		verdict, said := "loads", ""
		if at >= 0 {
			verdict, said = fmt.Sprintf("%s (%d): %s", findings[at].ID, len(findings[at].Details), findings[at].Evidence), findings[at].Evidence+fmt.Sprint(findings[at].Details)
		}
		t.Logf("%s %s | %s | %s | %s", p.distribution, p.version, p.plugin, p.arch, verdict)
		if err != nil || (at >= 0) != (p.missing != "") || !strings.Contains(said, p.missing) {
			t.Errorf("%+v: got %s, %v", p, verdict, err)
		}
	}
}

func TestRealPairs(t *testing.T) {
	predictPairs(t, []pair{
		{"tensorflow", "2.18.1", "1.2.0", "arm64", ""},
		{"tensorflow", "2.18.1", "1.1.0", "arm64", "__ZN3tsl8internal10LogMessageC1EPKcii"},
		{"tensorflow-macos", "2.11.0", "0.7.0", "arm64", ""},
		{"tensorflow-macos", "2.11.0", "0.8.0", "arm64", "_TF_GetInputPropertiesList"},
		{"tensorflow", "2.20.0", "1.2.0", "arm64", "@rpath/_pywrap_tensorflow_internal.so"},
	})
}

func TestReportedPairsSlowly(t *testing.T) {
	if !*slow {
		t.Skip("run `make test-slow`")
	}
	var lines []string
	for _, path := range sharedtest.Samples(t, "facts/plugin-pairs.tsv") {
		table, _ := os.ReadFile(path)
		lines = append(lines, strings.Split(strings.TrimSpace(string(table)), "\n")[1:]...)
	}
	exact := map[string]string{"2.19.x": "2.19.1", "2.18": "2.18.0", "2.16.0rc": "2.16.0rc0"}
	name := regexp.MustCompile(`^[^\[]*?(@rpath/\S+|\b_\w+)`)
	var pairs []pair
	for _, line := range lines {
		row := strings.Split(line, "\t")
		p := pair{row[0], cmp.Or(exact[row[1]], row[1]), row[2], row[3], ""}
		if row[5] == "fails-to-load" {
			p.missing = "not found" // where the report names nothing
			if match := name.FindStringSubmatch(row[6]); match != nil {
				p.missing = match[1]
			}
		}
		if p.version != "?" && p.plugin != "?" {
			pairs = append(pairs, p)
		}
	}
	slices.SortFunc(pairs, func(a, b pair) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	predictPairs(t, slices.Compact(pairs))
}
