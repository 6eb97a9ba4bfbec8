package translate

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"metalready/installer/resolve"
	"metalready/installer/sources"
	"metalready/installer/stack"
	"metalready/probes/machine"
	"metalready/probes/model/lockfile"
	"metalready/probes/pep508"
	"metalready/probes/project"
	"metalready/probes/pyenv"
)

// offered has each release, the newest first, as its version, year, Pythons and processors.
var offered = map[string][]string{
	"tensorflow": {
		"2.21.0 2026 10,11,12,13 arm", "2.19.1 2025 9,10,11,12 arm", "2.18.1 2025 9,10,11,12 arm", "2.16.2 2024 9,10,11,12 both", "2.15.1 2024 9,10,11 both",
		"2.14.1 2023 9,10,11 both", "2.12.0 2023 9,10,11 intel", "2.8.0 2022 9,10 intel", "1.15.0 2019 7 intel",
	},
	"tensorflow-macos": {"2.12.0 2023 9,10,11 both", "2.10.0 2022 9,10 both"},
	"tensorflow-metal": {"1.2.0 2025 9,10,11,12 arm", "1.1.0 2023 9,10,11 arm", "0.8.0 2023 9,10,11 both", "0.6.0 2022 9,10 both"},
	"torch":            {"2.16.0 2026 10,11,12,13 arm", "2.6.0 2025 9,10,11,12 arm", "2.2.2 2024 9,10,11,12 both", "1.13.1 2022 9,10 both", "1.11.0 2022 9,10 both"},
	"torchaudio":       {"2.11.1 2026 any", "2.6.0 2025 any"},
	"mlx":              {"0.32.5 2026 10,11,12,13 arm"},
	"jax":              {"0.12.2 2026 any", "0.12.1 2026 any", "0.11.1 2026 any", "0.4.38 2024 any", "0.4.23 2023 any"},
	"keras":            {"3.16.0 2026 any", "2.4.3 2020 any"},
	"pandas":           {"3.0.0 2026 11,12,13 both", "1.5.0 2022 9,10 both"},
	"tqdm":             {"4.67.0 2025 any"}, "rare": {"1.2.0 2025 any"},
}

func offers(name string) (releases []sources.Release) {
	for _, line := range offered[name] {
		words := append(strings.Fields(line), "")
		year, _ := time.Parse("2006", words[1])
		release := sources.Release{Version: words[0], Uploaded: year}
		for minor := range strings.SplitSeq(words[2], ",") {
			tags := fmt.Sprintf("cp3%s-cp3%[1]s-macosx_11_0_%s", minor, map[string]string{"arm": "arm64", "intel": "x86_64", "both": "universal2"}[words[3]])
			release.Wheels = append(release.Wheels, "x-1-"+map[bool]string{true: "py3-none-any", false: tags}[minor == "any"]+".whl")
		}
		releases = append(releases, release)
	}
	return releases
}

func mac(name string) machine.Machine {
	m := machine.OfPlatform(machine.AppleSiliconMac)
	if m.OSVersion = "15.1"; name == "ventura" {
		m.OSVersion = "13.6"
	} else if name == "radeon" {
		m = machine.OfPlatform(machine.IntelMac)
		m.OSVersion, m.GPUs = "14.6", []machine.GPU{{Name: "Radeon", Vendor: machine.AMD}}
	}
	return m
}

func translated(t *testing.T, on, wanted, file, content string) *Translation {
	return translatedAt(t, on, wanted, filepath.Join(t.TempDir(), file), content)
}

func translatedAt(t *testing.T, on, wanted, path, content string) *Translation {
	t.Helper()
	stacks, err := stack.Load()
	if err != nil || os.WriteFile(path, []byte(content), 0o644) != nil {
		t.Fatal(err)
	}
	read, err := project.Read(path)
	if err != nil {
		t.Fatal(err)
	}
	in := Input{Project: read, Machine: mac(on), Stacks: stacks, Stack: wanted, Now: time.Date(2026, 12, 1, 0, 0, 0, 0, time.UTC)}
	in.Sources = Sources(read, in.Machine.Platform(), publicIndex)
	names := Names(in)
	in.Offers = func(name string) []sources.Release {
		if slices.Contains(names, name) { // as the engine, which looks up only those
			return offers(name)
		}
		return nil
	}
	translation, err := Project(in)
	if err != nil {
		t.Fatal(err)
	}
	return translation
}

func TestTheProjectDecidesTheStackThePythonAndTheRelease(t *testing.T) {
	for _, c := range [][4]string{
		{"m4", "", "tensorflow", "3.12 tensorflow-metal 2.18.1 tensorflow-metal==1.2.0"},
		{"m4", "", "tensorflow==2.21.0", "3.12 tensorflow-metal 2.19.1 tensorflow-metal==1.2.0"},
		{"m4", "tensorflow-cpu", "tensorflow==2.21.0", "3.12 tensorflow-cpu 2.21.0"},
		{"m4", "", "tensorflow~=2.14.0\ntensorflow-metal==1.2.0", "3.11 tensorflow-keras2 2.14.1 tensorflow-metal==1.1.0"},
		{"m4", "", "tensorflow-gpu==2.8.0", "3.9 tensorflow-keras2 2.10.0 tensorflow-metal==0.6.0"},
		{"m4", "", "tensorflow==1.15", "3.9 tensorflow-keras2 2.10.0 tensorflow-metal==0.6.0 needs-tensorflow-1"},
		{"m4", "", "tensorflow\ntensorflow-addons", "3.11 tensorflow-keras2 2.15.1 tensorflow-metal==1.1.0"},
		{"m4", "", "keras==2.4.3", "3.9 tensorflow-keras2 2.10.0 tensorflow-metal==0.6.0"},
		{"m4", "", "keras\ntorch", "3.12 keras-pytorch 2.16.0"},
		{"m4", "", "torch==1.13.1+cu117", "3.9 pytorch 2.2.2"},
		{"radeon", "", "torch==1.13.1+cu117", "3.9 pytorch 1.13.1"},
		{"m4", "", "torch==1.11.0", "3.9 pytorch 2.2.2"},
		{"m4", "", "torch\npandas==3.0.0\ntensorflow", "3.12 tensorflow-metal 2.18.1 tensorflow-metal==1.2.0 pytorch 2.16.0"},
		{"m4", "", "torch\npandas==1.5.0", "3.9 pytorch 2.6.0"},
		{"m4", "", "timm", "3.12 pytorch 2.16.0"},
		{"m4", "", "tqdm", "3.12 pytorch 2.16.0"},
		{"m4", "", "mlx-lm", "3.12 mlx 0.32.5"},
		{"ventura", "", "torch==2.16.0", "3.12 pytorch 2.6.0"},
		{"radeon", "", "torch>=2.6", "3.12 pytorch 2.2.2"},
		{"radeon", "", "tensorflow~=2.14.0", "3.10 tensorflow-radeon 2.12.0 tensorflow-metal==0.8.0"},
		{"radeon", "", "tensorflow==2.18.1", "3.12 tensorflow-cpu 2.16.2"},
		{"radeon", "", "mlx\ntqdm", "3.12 pytorch 2.2.2 machine-unsupported"},
	} {
		translation := translated(t, c[0], c[1], "requirements.txt", c[2])
		got := pyenv.MinorVersion(translation.Target.Python)
		for _, f := range translation.Frameworks {
			got = strings.TrimSpace(fmt.Sprint(got, " ", f.Choice.ID, " ", f.Version.Version, " ", f.Release.Plugin))
		}
		for _, finding := range translation.Findings {
			got += " " + finding.ID
		}
		if got != c[3] {
			t.Errorf("%q on %s gave %s, want %s", c[2], c[0], got, c[3])
		}
	}
}

// fates accounts for a file against a lock that has just what was asked for.
func fates(t *testing.T, file, content string) (got []string) {
	translation := translated(t, "m4", "", file, content)
	input, err := translation.Start()
	if err != nil {
		t.Fatal(err)
	}
	lock := input.Previous
	lock.Wheels = []lockfile.File{{Name: "torch", Version: translation.Frameworks[0].Version.Version}, {Name: "jax", Version: "0.4.38"}}
	for _, request := range input.Changed {
		file := lockfile.File{Name: request.Name, Version: cmp.Or(sources.NamedIn(strings.TrimPrefix(request.Line, request.Name)), "9")}
		if request.Manager == pyenv.Conda {
			lock.Conda = append(lock.Conda, file)
		} else if !request.Direct {
			lock.Wheels = append(lock.Wheels, file)
		}
	}
	for _, line := range translation.Account(lock, input.Spec, resolve.Fitted{}) {
		if got = append(got, strings.TrimSpace(string(line.Outcome)+" "+line.Result())); line.Reason == "" || line.Where == "" {
			t.Errorf("%+v is not accounted for", line)
		}
	}
	return got
}

func TestEveryLineHasItsFate(t *testing.T) {
	for file, cases := range map[string][][2]string{
		"requirements.txt": {
			{"--extra-index-url https://index.test/whl/cu121", "dropped"}, {"--prefer-binary", "dropped"},
			{"torch==2.2.2+cu121", "replaced torch 2.2.2"}, {"flash_attn", "dropped"}, {"nvidia-cudnn-cu12==9", "dropped"}, {"pywin32==306", "dropped"},
			{"onnxruntime-gpu==1.19", "replaced onnxruntime 1.19"}, {"faiss-gpu", "replaced faiss-cpu 9"}, {"sklearn==0.0", "replaced scikit-learn 9"},
			{"six @ file:///croot/six_1644875935023/work", "replaced six 9"}, {"jax[cuda12]==0.4.38", "replaced jax 0.4.38"},
			{"https://files.test/lmdb-1.4-cp310-cp310-linux_x86_64.whl", "replaced lmdb 1.4"}, {"https://files.test/en_model-3.7-py3-none-any.whl", "kept"},
			{"colorama; sys_platform == 'win32'", "dropped"}, {"tqdm==4.67.0", "kept tqdm 4.67.0"}, {"-e ./absent", "manual"}, {"what is this", "manual"},
			{"git+https://git.test/lib.git", "kept"}, {"ffmpeg", "replaced ffmpeg 9"},
		},
		"environment.yml": {
			{"pytorch=2.2.2=py3.10_cuda12.1", "replaced torch 2.2.2"}, {"cudatoolkit=11.3", "dropped"}, {"mkl", "dropped"}, {"vc=14.2=h21ff451_1", "dropped"},
			{"libpng=1.6", "dropped"}, {"libcurl", "dropped"}, {"oddlib=1=h123_0", "dropped"}, {"librosa=0.10", "kept librosa 0.10"}, {"opencv", "replaced opencv-python 9"},
			{"tqdm=4.67.0=py310haa95532_0", "replaced tqdm 4.67.0"}, {"rare=1.2", "kept rare 1.2"}, {"ffmpeg=6", "kept ffmpeg 6"}, {"python-graphviz", "replaced graphviz 9"},
		},
	} {
		content, bullet, want := "", "", []string{}
		if file == "environment.yml" {
			content, bullet = "dependencies:\n", "  - "
		}
		for _, c := range cases {
			content, want = content+bullet+c[0]+"\n", append(want, c[1])
		}
		if diff := gocmp.Diff(want, fates(t, file, content)); diff != "" {
			t.Errorf("%s: %s", file, diff)
		}
	}
}

func TestAnUnlistedCondaNameIsNotTakenForPipsNamesake(t *testing.T) {
	input, _ := translated(t, "m4", "", "environment.yml", "dependencies:\n  - rare\n  - tk\n").Start()
	if len(input.Changed) != 1 || input.Changed[0].Manager != pyenv.Conda {
		t.Errorf("got %+v", input.Changed)
	}
}

func TestEveryStackHasReleasesThatAdmitItsOwn(t *testing.T) {
	stacks, _ := stack.Load()
	for _, choice := range stacks.Choices() {
		lock, _ := choice.LoadLock()
		if !slices.ContainsFunc(choice.Releases(), func(release stack.Release) bool {
			own, others := release.Limits()
			paired := release.Plugin == "" && lock.Version("tensorflow-metal") == "" || release.Plugin != "" && pep508.Meets(lock.Version(others[0].Name), others[0].Specifier)
			return paired && pep508.Meets(cmp.Or(lock.Version(own.Name), lock.Version("pytorch")), own.Specifier)
		}) {
			t.Errorf("assets/releases.toml lacks %s", choice.LockName())
		}
	}
}

func TestAConstraintIsPreferredAndAsksForNothing(t *testing.T) {
	limits := filepath.Join(t.TempDir(), "limits.txt")
	if err := os.WriteFile(limits, []byte("pandas==1.5.0\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	input, _ := translatedAt(t, "m4", "", filepath.Join(filepath.Dir(limits), "requirements.txt"), "-c limits.txt\ntorch\n").Start()
	if input.Prefer["pandas"] != "1.5.0" || len(input.Changed) > 0 {
		t.Errorf("it prefers %q, and asks for %v", input.Prefer["pandas"], input.Changed)
	}
}

func TestPitfallsAreThoseOfWhatTheProjectGets(t *testing.T) {
	const code = "import tensorflow as tf\nm.compile(jit_compile=True)\nm.save_weights('w.h5')"
	for wanted, want := range map[string]string{
		"tensorflow-metal": "xla-not-supported keras3-vs-keras2", "tensorflow-keras2": "xla-not-supported", "tensorflow-cpu": "keras3-vs-keras2",
	} {
		var ids []string
		for _, finding := range translated(t, "m4", wanted, "train.py", code).Pitfalls() {
			ids = append(ids, finding.ID)
		}
		if got := strings.Join(ids, " "); got != want {
			t.Errorf("%s gives %s", wanted, got)
		}
	}
}
