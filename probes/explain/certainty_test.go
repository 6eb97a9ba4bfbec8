package explain

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"metalready/probes/model/report"
	"metalready/probes/sharedtest"
)

func TestEvidenceAboutOnePackageConvictsNoOther(t *testing.T) {
	const builds = `Building wheel for fastgrid (pyproject.toml) ... error
  src/grid.c:4:10: fatal error: 'omp.h' file not found
  ERROR: Failed building wheel for fastgrid
Building wheel for pointops (pyproject.toml) ... error
  OSError: CUDA_HOME environment variable is not set.
  ERROR: Failed building wheel for pointops
Building wheel for roialign (pyproject.toml) ... error
  ModuleNotFoundError: No module named 'torch'
  ERROR: Failed building wheel for roialign
`
	want := map[string]string{"fastgrid": "OpenMP", "pointops": "NVIDIA", "roialign": "imports torch"}
	findings := explained(t, builds, Context{})
	for _, finding := range findings {
		for name, cause := range want {
			if strings.Contains(finding.Title, name) != strings.Contains(finding.Cause, cause) {
				t.Errorf("%s and %s: %+v", name, cause, finding)
			}
		}
	}
	if len(findings) != len(want) {
		t.Errorf("got %q", ids(findings))
	}

	const skipped = "ERROR: Ignored the following versions that require a different python version: 1.9.0 Requires-Python <3.12\n" +
		"ERROR: Could not find a version that satisfies the requirement birdnoise>=0.2 (from versions: none)"
	for _, log := range []string{skipped, "Collecting scipy\n" + skipped} {
		if got := explained(t, log, Context{})[0]; got.Certainty != report.Likely || strings.Contains(got.Cause, "<3.12") != (log == skipped) {
			t.Errorf("%s: got %+v", log, got)
		}
	}
}

func TestAWarnedRetryHidesNoLaterError(t *testing.T) {
	const log = "WARNING: Retrying after ProxyError('Cannot connect to proxy.')\nTraceback (most recent call last):\n" +
		"  File \"a.py\", line 1, in <module>\nTypeError: Cannot convert a MPS Tensor to float64 dtype"
	if got := ids(explained(t, log, Context{})); !strings.HasPrefix(got, "mps-float64") {
		t.Errorf("got %q", got)
	}
}

func TestALogAloneDoesNotSayWhyTheGPUIsMissing(t *testing.T) {
	for _, log := range []string{
		"MisconfigurationException: `MPSAccelerator` can not run on your system since the accelerator is not available.",
		"RuntimeError: The MPS backend is supported on MacOS 13.0+.",
	} {
		answer := answerTo(t, log, Context{OwnRun: true})
		if got := answer.Findings[0]; got.Certainty != report.Likely || strings.Contains(got.Title, "built without") || !answer.Questions.MPS {
			t.Errorf("%s: got %+v", log, answer)
		}
		if got := explained(t, log, Context{Learned: Learned{MPS: MPSNotBuilt}})[0]; got.Certainty != report.Sure || !strings.Contains(got.Title, "built without") {
			t.Errorf("%s: once asked, got %+v", log, got)
		}
	}
}

func TestOnlyWhatIsOpenIsAsked(t *testing.T) {
	const notFound = "ERROR: No matching distribution found for "
	for log, want := range map[string]Questions{
		"Python 3.12.4\n" + notFound + "birdnoise>=2": {Packages: []Wanted{{Name: "birdnoise", Specifier: ">=2", Python: "3.12"}}},
		notFound + "pywin32":                          {},
		"PackagesNotFoundError: birdnoise":            {},
		"ModuleNotFoundError: No module named 'yaml'": {Modules: []string{"yaml"}},
		"ModuleNotFoundError: No module named 'cupy'": {},
	} {
		if got := answerTo(t, log, Context{}).Questions; !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", log, got)
		}
	}
	learned := Learned{Offers: map[string]Offer{"birdnoise": {Lacks: NoPackage}}}
	got := explained(t, notFound+"birdnoise\n"+notFound+"fastgrid", Context{Learned: learned})
	if ids(got) != "package-not-found package-has-no-mac-build" || got[0].Certainty != report.Sure || got[1].Certainty != report.Likely {
		t.Errorf("got %+v", got)
	}
}

func TestFurtherErrors(t *testing.T) {
	want := map[string]string{
		"compile-space-in-path": "compile-while-running sure", "conda-linux-export": "foreign-environment-file sure",
		"invalid-buffer-warmup": "mps-out-of-memory sure", "keras-lambda-marshal": "saved-elsewhere sure",
		"mlx-lora-nothing-trainable": "mlx-error sure", "mlx-metal-assert-stack": "mpsgraph-assertion likely",
		"mps-unavailable-new-macos": "mps-unavailable likely", "package-not-on-index": "package-has-no-mac-build likely",
		"pip-segfault-pyenv": "python-crashed likely", "pip-version-typo": "package-not-found sure", "vllm-intel-python": "rosetta-python likely",
	}
	paths := sharedtest.Further("cases/errors/*.txt")
	if paths == nil {
		t.Skip("there are no further samples")
	}
	for _, path := range paths {
		log, _ := os.ReadFile(path)
		findings := explained(t, string(log), Context{})
		answer, isListed := want[strings.TrimSuffix(filepath.Base(path), ".txt")]
		if isListed && (len(findings) == 0 || findings[0].ID+" "+string(findings[0].Certainty) != answer) {
			t.Errorf("%s: got %+v", path, findings)
		}
	}
}
