package bundle

import (
	"fmt"
	"strings"
	"testing"

	"metalready/app/state"
	"metalready/probes/base/stored"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/pyenv"
)

func logNamed(second int, operation string) string {
	return fmt.Sprintf("logs/20260101-0000%02d.000-%s.log", second, operation)
}

func plant(t *testing.T, files map[string]string) (home string) {
	home = t.TempDir()
	for name, text := range files {
		if err := stored.WriteBytes(home+"/"+name, []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	return home
}

func collected(t *testing.T, s Sources) *Bundle {
	b, err := Collect(s)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func TestWhatAProgramPrintedGoesInOnlyByChoice(t *testing.T) {
	const printed = "wombat"
	files := map[string]string{logNamed(0, "setup"): "an older setup", logNamed(1, "run"): printed, "logs/their-own.log": "theirs " + printed}
	for second := 2; second < 9; second++ {
		files[logNamed(second, "script")] = "Its last words:\nlogged " + printed
	}
	home := plant(t, files)
	env := &report.Env{Runs: []report.PastRun{{Verdict: report.Fail, Summary: "earlier " + printed}, {Verdict: report.Pass, Summary: "Trained on the GPU."}}}
	cures := []report.Action{{Command: "run a.py " + printed}}
	failed := &report.Report{
		Verdict: report.Fail, Summary: printed, Env: env, Run: &report.Run{ExitStatus: 7}, Notes: []string{printed}, Next: cures,
		Exception: &report.Exception{Type: printed, Message: "raised " + printed},
		Findings:  []report.Finding{{ID: "out-of-memory", Title: printed, Cause: printed, Evidence: printed, Fix: printed, Details: []string{printed}, Cures: cures}},
	}
	b := collected(t, Sources{UserHome: home, State: state.Dir(home), Report: failed, OnProgram: true})
	all := fmt.Sprint(unzipped(t, b))
	if strings.Contains(all, printed) {
		t.Errorf("it is quoted: %s", all)
	}
	requireAll(t, all, "status 7", "out-of-memory", "an older setup", "Trained on the GPU.")

	chosen, err := b.WithRunOutput()
	if err != nil {
		t.Fatal(err)
	}
	all = fmt.Sprint(unzipped(t, chosen))
	requireAll(t, all, "logged "+printed, "raised "+printed, "earlier "+printed)
	if strings.Contains(all, "theirs") {
		t.Error("a file of the user's was taken for a log")
	}
}

func requireAll(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, words := range wanted {
		if !strings.Contains(text, words) {
			t.Errorf("%q is not in %s", words, text)
		}
	}
}

// requireMarkedGo wants what stands between « and » to be replaced, and nothing else.
func requireMarkedGo(t *testing.T, r *Redactor, becomes string, texts ...string) {
	t.Helper()
	for _, marked := range texts {
		text := strings.NewReplacer("«", "", "»", "").Replace(marked)
		if got, want := r.Redact(text), markedPart.ReplaceAllString(marked, becomes); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestLongHexGoesUnlessItIsAKnownHash(t *testing.T) {
	locked := madeUp(1, hexDigits, 64)
	r := NewRedactor(Identity{Hashes: packageHashes(&lockfile.Lock{Wheels: []lockfile.File{{SHA256: locked}}}, nil)})
	for _, length := range []int{20, 32, 40, 64, 100} {
		key := madeUp(2, hexDigits, length)
		requireMarkedGo(t, r, removed, "«"+key+"»", "['x', '«"+strings.ToUpper(key)+"»']", "api_hash: «"+key+"»", "/tmp/run_«"+key+"».txt")
		for _, wrap := range wrappings {
			if got := r.Redact(wrap("sent " + key)); strings.Contains(got, key[4:16]) {
				t.Errorf("got %s", got)
			}
		}
	}
	requireMarkedGo(t, r, removed, "store/"+locked, "commit "+madeUp(3, hexDigits, 40), "--hash=sha256:"+madeUp(4, hexDigits, 64),
		"md5 «"+madeUp(5, hexDigits, 40)+"»", "0x00007ff81a2b3c4d 18446744073709551615")
}

func TestAKeyThatATerminalWrappedGoesWhole(t *testing.T) {
	for _, key := range []string{madeUp(1, hexDigits, 40), "hf_" + madeUp(2, base62, 34)} {
		for cut := 1; cut < len(key)-12; cut++ {
			requireMarkedGo(t, NewRedactor(Identity{}), removed, strings.Repeat(".", 79-cut)+" «"+key[:cut]+"\n"+key[cut:]+"» failed")
		}
	}
}

func TestAnAddressKeepsOnlyItsHost(t *testing.T) {
	requireMarkedGo(t, NewRedactor(Identity{Servers: []string{"ours.test"}}), removed,
		"Looking in indexes: https://a.test/«plain/simple», http://b.test:8080/«x?y=z».",
		"lib @ git+https://a.test/«team/lib.git@v3» (https://a.test?«plain»)",
		"GET https://a.test/«plain/files»/numpy-2.1.0-cp312-cp312-macosx_14_0_arm64.whl: 403",
		"https://a.test/«lib-1.0.tar.gz?x=/lib-1.0.tar.gz»", "from ours.test/«plain/simple» and others.test/x",
		"Pool(host='a.test', port=443): Max retries exceeded with url: /«plain/simple/x/» (Caused by)",
		"after connection broken by 'NewConnectionError('<x>: refused')': /«plain/simple/x/»",
		"https://a.test/ https://a.test/repodata.json file:///opt/wheels/x")
	if len(ownLinks()) == 0 {
		t.Fatal("no finding has a source")
	}
	for link := range ownLinks() {
		findPaths("see "+link+".", func(int, int, string) { t.Errorf("%s was cut", link) })
	}
}

func TestNoTokenOfAnIndexOrADirectRequestReachesTheZip(t *testing.T) {
	const said = "denied: zq1index, zq2path, zq3query and zq4origin at index.test/zqplain/simple\nGET https://gone.test/zqfailed/simple/"
	home := plant(t, map[string]string{
		logNamed(0, "add"):                  said,
		"env/a-1.dist-info/direct_url.json": `{"url": "https://files.test/zq4origin/a.zip"}`,
	})
	direct := "https://files.test/zq2path/b.zip?x=zq3query"
	all := fmt.Sprint(unzipped(t, collected(t, Sources{
		UserHome: home, State: state.Dir(home), Report: report.New(report.Fail, said), Lock: &lockfile.Lock{Added: []string{"b @ " + direct}},
		Spec: &spec.Spec{Sources: []spec.Source{{Address: "https://index.test/zqplain/zq1index/simple"}}, Asked: []spec.Request{{Line: direct, Direct: true}}},
		Env:  &pyenv.Env{Prefix: home + "/env", Packages: []pyenv.Package{{Manager: pyenv.Pip, Name: "a", Direct: true, Metadata: "a-1.dist-info"}}},
	})))
	if strings.Contains(all, "zq") {
		t.Errorf("got %s", all)
	}
	requireAll(t, all, "index.test/<removed>", "https://gone.test/<removed>")
}

func TestANameGoesThoughItIsAlsoAWord(t *testing.T) {
	for _, name := range []string{"adam", "mark", "eva", "max", "rich", "ray", "will", "iris"} {
		title := strings.ToUpper(name[:1]) + name[1:]
		r := NewRedactor(Identity{Names: []string{name}})
		for _, form := range []string{
			"/Volumes/Disk/«%s»/thesis", "-rw-r--r--  1 «%s»  staff  120 a.py", "envs/«%s»-thesis", "_«%s»_20240101_1.csv",
			"«%s»_final_experiment_results_second_try.csv", "/private/tmp/«%s»2024", "«%s»Notes",
		} {
			requireMarkedGo(t, r, "<user>", fmt.Sprintf(form, name), fmt.Sprintf(form, title))
		}
		requireMarkedGo(t, r, "<user>", "torch.optim.Adam AdamW(x) MaxPool2d max_new_tokens Apple M3 Max benchmark evaluate array",
			"rich 13.9.4\nray==2.9.0 site-packages/ray/x.py", "Intel Iris Plus, VRAM (Dynamic, Max)")
	}
	requireMarkedGo(t, NewRedactor(Identity{Names: []string{"Na He"}}), "<user>", "/Volumes/«He»_lab/«na»/x, he said")
}
