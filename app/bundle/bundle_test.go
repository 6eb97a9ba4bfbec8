package bundle

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"metalready/app/state"
	"metalready/probes/base/stored"
	"metalready/probes/machine"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/report"
	"metalready/probes/pyenv"
	_ "metalready/probes/sharedtest/seeded"
)

func unzipped(t rapid.TB, b *Bundle) map[string]string {
	var data bytes.Buffer
	if err := b.WriteZip(&data); err != nil {
		t.Fatal(err)
	}
	archive, err := zip.NewReader(bytes.NewReader(data.Bytes()), int64(data.Len()))
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, file := range archive.File {
		reader, _ := file.Open()
		text, _ := io.ReadAll(reader)
		files[file.Name] = string(text)
	}
	return files
}

// The ways in which secrets stand in logs and settings.
var secretForms = []string{
	"https://me:%s@mirror.test/simple", "https://me:p@ss/%s@mirror.test/", "proxy = me:%s@gate.test:8080", "https://mirror.test/t/%s/conda-forge",
	"https://a.test/x?access_token=%s&y=1", "password = my %s", `"api_key": "%s",`, "HF_TOKEN=%s", "Authorization: Bearer %s", "tool --password %s",
	"ghp_%s", "%s@example.com", "Serial Number (system): %s", `"serial_number" : "%s"`, `"crashReporterKey" : "%s",`,
	"-----BEGIN RSA PRIVATE KEY-----\n%s\n-----END RSA PRIVATE KEY-----", "/Users/%s/x", `"\/Users\/%s\/x"`,
}

func TestNoSecretReachesTheZip(t *testing.T) {
	home := t.TempDir()
	for _, name := range []string{"PIP_INDEX_URL", "MY_UNLISTED"} {
		t.Setenv(name, "")
	}
	rapid.Check(t, func(t *rapid.T) {
		draw := func(pattern, label string) string { return rapid.StringMatching(pattern).Draw(t, label) }
		account, surname, host := draw(`zq[a-z]{3,8}`, "account"), draw(`Xv[a-zé]{3,8}`, "surname"), draw(`Kj[a-z]{4}-MacBook`, "host")
		secret, uuid := draw(`Zz[A-Za-z0-9]{18,30}`, "secret"), draw(`[0-9A-F]{8}(-[0-9A-F]{4}){3}-[0-9A-F]{12}`, "uuid")
		lines := []string{fmt.Sprintf(rapid.SampledFrom(secretForms).Draw(t, "form"), secret), home + "/x", uuid, account + "@" + host + " % ls " + account + "_data", "by Ann " + surname}
		text := strings.Join(rapid.Permutation(lines).Draw(t, "order"), "\n") + "\n"

		_ = os.RemoveAll(home)
		planted := []string{
			".metalready/" + logNamed(0, account), ".metalready/crash.txt", ".condarc", ".mambarc", ".config/pip/pip.conf", "base/.condarc", "env/pip.conf",
			"Library/Logs/DiagnosticReports/python3.12-" + host + ".ips",
		}
		for _, name := range planted {
			if err := stored.WriteBytes(filepath.Join(home, name), []byte(text)); err != nil {
				t.Fatal(err)
			}
		}
		_ = os.Setenv("PIP_INDEX_URL", "https://me:"+secret+"@mirror.test")
		_ = os.Setenv("MY_UNLISTED", secret)
		result := report.New(report.Fail, text)
		result.Env = &report.Env{Name: account, Path: home + "/env"}
		result.Findings = []report.Finding{report.Broken("x", "t", text, text)}
		b, err := Collect(Sources{
			Identity: Identity{Homes: []string{home}, Names: []string{account, "Ann " + surname}, Hosts: []string{host}},
			UserHome: home, State: state.Dir(home + "/.metalready"), Base: home + "/base", Report: result, Recording: machine.Recording{"sysctl.txt": text},
			Env:  &pyenv.Env{Prefix: home + "/env", Packages: []pyenv.Package{{Manager: pyenv.Pip, Name: account + "-tools"}}},
			Lock: &lockfile.Lock{Added: []string{text}}, Difference: []string{text},
		})
		if err != nil {
			t.Fatal(err)
		}
		files := unzipped(t, b)
		if len(files) < len(planted)+9 || !json.Valid([]byte(files["report.json"])) {
			t.Fatalf("only %d files, or bad JSON", len(files))
		}
		for name, content := range files {
			for _, private := range []string{account, surname, host, secret, uuid, home} {
				if strings.Contains(strings.ToLower(name+content), strings.ToLower(private)) {
					t.Fatalf("%s holds %s:\n%s", name, private, content)
				}
			}
		}
	})
}

func TestVersionsHashesAndSymbolsSurviveCommonNames(t *testing.T) {
	const keep = `Chip: Apple M1 Max
python 3.12.15 hada1234_0 osx-arm64
tensorflow-metal 1.2.0, google-auth==2.35.0, asttokens 3.0.0, "google-auth": "2.35.0"
sha256 4bece0ada154b713b9f5ad4aec676a366d312822161e3cf0e1dea737c64cec04
Symbol not found: __ZN3tsl8internal10LogMessageC1EPKcii _TF_ada_Max
Library not loaded: @rpath/_pywrap_tensorflow_internal.so /opt/homebrew/opt/python@3.12/lib/python3.12/test/x.py
/job:localhost/replica:0/task:0/device:GPU:0 SyntaxError: invalid token
`
	for _, name := range []string{"max", "python", "tensorflow", "ada", "test", "root", "apple", "12", "a"} {
		r := NewRedactor(Identity{Homes: []string{"/Users/" + name}, Names: []string{name}, Hosts: []string{name}})
		if got := r.Redact(keep); got != keep {
			t.Errorf("the name %s changed it to:\n%s", name, got)
		}
		if got, want := r.Redact("/Users/"+name+"/x USER="+name), "~/x USER=<"; len(name) > 2 && !strings.HasPrefix(got, want) {
			t.Errorf("got %s", got)
		}
	}
}

func TestTheBundleIsBoundedAndItsSummaryStaysText(t *testing.T) {
	home := t.TempDir()
	log := strings.Repeat("a line of noise\n", 1<<20) + "```\n![x](x.png)\n"
	if err := stored.WriteBytes(home+"/"+logNamed(0, "setup"), []byte(log)); err != nil {
		t.Fatal(err)
	}
	b, err := Collect(Sources{UserHome: home, State: state.Dir(home), Report: report.New(report.Fail, "broken")})
	if err != nil {
		t.Fatal(err)
	}
	files := unzipped(t, b)
	if kept := files[logNamed(0, "setup")]; len(kept) > maxFile || !strings.HasSuffix(kept, "x.png)\n") {
		t.Errorf("kept %d bytes of the log", len(kept))
	}
	if summary := files["summary.md"]; !strings.Contains(summary, "````text\n") || !strings.HasSuffix(summary, "x.png)\n````\n") {
		t.Errorf("the log can escape its block:\n%s", summary)
	}
}

func TestProbeOutputStillReplays(t *testing.T) {
	recording := machine.Recording{
		"SPHardwareDataType.json": `{"SPHardwareDataType":[{"serial_number" : "C02SECRET", "chip_type" : "Apple M2 Max","platform_UUID":"1","physical_memory":"32 GB"}]}`,
	}
	b, _ := Collect(Sources{Identity: Identity{Names: []string{"Max Apple"}}, Report: report.New(report.Pass, ""), Recording: recording})
	text := unzipped(t, b)["machine/SPHardwareDataType.json"]
	if m := (machine.Recording{"SPHardwareDataType.json": text}).Describe(); m.Chip != "Apple M2 Max" || m.MemoryBytes != 32<<30 || strings.Contains(text, "SECRET") {
		t.Errorf("got %+v from %s", m, text)
	}
}
