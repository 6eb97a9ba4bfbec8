package bundle

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"metalready/app/state"
	"metalready/probes/base/stored"
	"metalready/probes/model/report"
	"metalready/probes/pyenv"
)

var markedPart = regexp.MustCompile(`(?s)«.*?»`)

func TestSettingsKeepOnlyWhatIsHarmless(t *testing.T) {
	// What stands between « and » goes.
	for _, marked := range []string{
		"channels:\n  - conda-forge\n  - https://mirror.test/«api/repo/t/plainword/main»\n  - t/«abc/main»\nssl_verify: false\n# «an old note»",
		"channels: [defaults, 'https://«me:p,w»@mirror.test:8443/«acme/conda-forge»'] # «mine»\nsolver: libmamba\nunheard_of: «thing»",
		"proxy_servers:\n  http: http://«me:pw»@gate.test:8080\nchannel_alias: https://mirror.test/«t/${NO_SUCH_NAME}»\nanaconda_token: «12»",
		"[global]\r\nindex-url = https://mirror.test/«Qx7/simple/?a=b»\r\ntimeout = 60\r\ntrusted-host =\r\n    a.test\r\n«stray»\r\n",
		"[[index]]\nname = \"ours\"\nurl = \"https://mirror.test/«whl/cu121»\"\ndefault = true\nnative-tls = true",
	} {
		text, want := strings.NewReplacer("«", "", "»", "").Replace(marked), markedPart.ReplaceAllString(marked, removed)
		if got := new(sieve).file(text); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestWhatTheSettingsHoldGoesFromEverywhere(t *testing.T) {
	home := t.TempDir()
	var secrets []string
	secret := func() string {
		secrets = append(secrets, "zq"+madeUp(uint64(len(secrets)), hexDigits, 9))
		return secrets[len(secrets)-1]
	}
	t.Setenv("MIRROR_PART", secret())
	t.Setenv("UV_DEFAULT_INDEX", "https://mirror.test/"+secret()+"/simple")
	env := &pyenv.Env{Prefix: home + "/env", Packages: []pyenv.Package{
		{Manager: pyenv.Conda, Name: "zlib", Channel: "https://old.test/get/" + secret() + "/conda-forge/noarch"},
	}}
	files := map[string]string{
		".condarc":             "channel_alias: https://me:${MIRROR_PART}@mirror.test/api/repo/t/" + secret() + "/main",
		".config/pip/pip.conf": "[global]\nindex-url = https://me:" + secret() + "@mirror.test/wombats/simple\n",
		".config/uv/uv.toml":   `index-url = "https://mirror.test/simple?x=` + secret() + `"`,
		".netrc":               "machine a.test\n login me\n password " + secret(),
	}
	said := "denied for " + strings.Join(secrets, " and ") + " at https://mirror.test/wombats/simple/x by wombats"
	files[logNamed(0, "setup")], files["env/conda-meta/history"] = said, "+https://old.test/t/"+secret()+"/main::zlib"
	for name, text := range files {
		if err := stored.WriteBytes(home+"/"+name, []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	b, err := Collect(Sources{UserHome: home, State: state.Dir(home), Env: env, Report: report.New(report.Fail, said)})
	if err != nil {
		t.Fatal(err)
	}
	all := fmt.Sprint(unzipped(t, b))
	if strings.Contains(all, "zq") || strings.Contains(all, "/wombats") || !strings.Contains(all, "mirror.test/<removed> by wombats") {
		t.Errorf("got %s", all)
	}
}

func TestASecretInUTF16WithoutItsMarkIsHeldBack(t *testing.T) {
	path, secret := filepath.Join(t.TempDir(), "log"), "open"+"sesame"
	wide := strings.Join(strings.Split("at https://ann:"+secret+"@host.test/x\n", ""), "\x00")
	if err := os.WriteFile(path, []byte(wide), 0o600); err != nil {
		t.Fatal(err)
	}
	b := New(Identity{})
	b.AddFile("log", path)
	if text := strings.ReplaceAll(b.Files[0].Text, "\x00", ""); strings.Contains(text, secret) || !strings.Contains(text, "https://") {
		t.Error(text)
	}
}
