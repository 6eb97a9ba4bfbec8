//go:build long

package e2e

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"metalready/probes/model/report"
)

// own gives a second environment beside the shared one, which a test may change as it likes.
func own(t *testing.T, name string) installed {
	u := sharedSetup(t).user
	i := u.installed(u.run(t, 0, "setup", "--yes", "--no-check", "--name", name), "3.12")
	t.Cleanup(func() { u.run(t, 0, "remove", "--yes", name) })
	return i
}

func (i installed) origins(t *testing.T) map[string]report.Origin {
	origins := map[string]report.Origin{}
	for _, pkg := range i.run(t, 0, "packages", "--env", i.prefix).Packages {
		origins[pkg.Manager+" "+pkg.Name] = pkg.Origin
	}
	return origins
}

func TestPackagesComeMoveAndGo(t *testing.T) {
	i := own(t, "course")
	refused := i.run(t, 1, "add", "--yes", "numpy>=2.1", "protobuf>=6")
	if requireFindings(t, refused, report.Fail, report.WouldMoveAPin, report.WouldMoveAPin); !strings.Contains(refused.Findings[0].Evidence, "tensorflow 2.18.1 needs numpy") {
		t.Errorf("got %+v", refused.Findings)
	}
	move := i.run(t, 0, "add", "--dry-run", "tensorflow==2.19.0")
	if !slices.ContainsFunc(move.Plan.Moves, func(m report.Move) bool { return m.Name == "tensorflow" && m.To == "2.19.0" }) {
		t.Errorf("got %+v", move.Plan)
	}
	i.run(t, 2, "add", "--yes", "--", "-r requirements.txt")
	before := snapshot(t, i.prefix)
	i.run(t, 0, "add", "--yes", "pandas")
	i.offline().run(t, 0, "undo", "--yes")
	if diff := cmp.Diff(before, snapshot(t, i.prefix)); diff != "" {
		t.Fatal(diff)
	}
	i.offline().run(t, 0, "undo", "--yes")
	i.run(t, 0, "add", "--yes", "pandas<3", "hydra-core", "pydot")
	const script = `import hydra, numpy, pandas, pydot
print(hydra.__version__[:2], numpy.__version__, pandas.__version__[:2], pydot.Dot().create_png()[1:4].decode())`
	activated := i.with("PATH=" + i.prefix + "/bin:/usr/bin:/bin")
	if got := activated.exec(t, i.python, "-c", script); got != "1. 2.0.2 2. PNG" {
		t.Errorf("got %s", got)
	}
	must(t, os.RemoveAll(i.site+"/antlr4")) // its wheel was built here
	i.offline().run(t, 0, "repair", "--yes", "--no-check")

	i.run(t, 0, "export", "--out", "exported")
	for _, file := range []string{i.prefix + "/.metalready/lock.json", i.home + "/exported/environment.yml", i.home + "/exported/metalready.lock.json"} {
		if text, _ := os.ReadFile(file); !strings.Contains(string(text), "pandas") {
			t.Errorf("%s lacks pandas", file)
		}
	}
	i.offline().run(t, 0, "uninstall", "--yes", "pandas", "hydra-core", "pydot")
	if origins := i.origins(t); len(origins) != len(i.setup.Plan.Packages) || exists(i.site+"/pandas") || exists(i.prefix+"/bin/dot") {
		t.Errorf("it is not bare again: %v", origins)
	}
	i.run(t, 2, "export", "--out", "exported")
	if plan := i.run(t, 0, "remove", "--dry-run").Plan; plan.Warnings != nil {
		t.Errorf("leftovers pass for the user's: %q", plan.Warnings)
	}
}

func TestProjectsAreAddedFromFoldersAndGit(t *testing.T) {
	i := own(t, "projects")
	for _, name := range []string{"edited", "cloned"} {
		i.write(t, name+"/"+name+".py", "VALUE = 1")
		i.write(t, name+"/pyproject.toml", fmt.Sprintf("[project]\nname = '%s'\nversion = '1'\ndependencies = ['humanize']\n", name))
	}
	i.exec(t, "/bin/sh", "-c", "cd cloned && git init -q && git add . && git -c user.name=test -c user.email=test@example.com commit -qm first")
	i.write(t, "needs.txt", "-e ./edited\ngit+file://"+i.home+"/cloned\n")
	if i.run(t, 0, "add", "--dry-run", "-r", "needs.txt"); exists(i.home + "/edited/edited.egg-info") {
		t.Error("planning ran the project's code")
	}
	i.run(t, 0, "add", "--yes", "-r", "needs.txt")
	i.write(t, "edited/edited.py", "VALUE = 22")
	i.pip(t, "uninstall", "--yes", "edited", "cloned")
	i.offline().run(t, 0, "repair", "--yes", "--no-check")
	if got := i.exec(t, i.python, "-I", "-c", "import cloned, edited, humanize; print(cloned.VALUE, edited.VALUE)"); got != "1 22" {
		t.Errorf("got %s", got)
	}
}

const magics = `
from jupyter_client.manager import run_kernel
with run_kernel(kernel_name="metalready-by-hand") as client:
    for line in ("%pip install -q humanize==4.9.0 six==1.16.0", "%conda install -q -y -c conda-forge --override-channels colorama"):
        assert client.execute_interactive(line, timeout=600)["content"]["status"] == "ok"
`

func TestPipAndCondaByHandAreNormal(t *testing.T) {
	i := own(t, "by-hand")
	for _, argv := range [][]string{
		{i.python, "-m", "pip", "install", "--dry-run", "tensorflow==2.19.0"},
		{i.home + "/miniforge3/bin/mamba", "install", "--dry-run", "--yes", "--prefix", i.prefix, "python=3.11"},
	} {
		if out, err := i.command(argv[0], argv[1:]...).CombinedOutput(); err == nil || !regexp.MustCompile("constraint|pin").Match(out) {
			t.Errorf("%s was not refused: %s", argv, out)
		}
	}
	i.exec(t, i.python, "-c", magics)
	requireFindings(t, i.run(t, 0, "doctor", "--deep"), report.Pass)
	for _, want := range []report.Origin{report.ByHand, report.Asked} {
		if origins := i.origins(t); origins["pip humanize"] != want || origins["conda colorama"] != want {
			t.Fatalf("want %s, got %v", want, origins)
		}
		i.run(t, 0, "keep", "--yes")
	}
	must(t, os.RemoveAll(i.prefix))
	i.offline().run(t, 0, "repair", "--yes", "--no-check")
	if got := i.exec(t, i.python, "-c", "import colorama, humanize, six; print(humanize.__version__, six.__version__)"); got != "4.9.0 1.16.0" {
		t.Errorf("got %s", got)
	}
}

func TestRealCoursesWorkSlowly(t *testing.T) {
	skipUnlessSlow(t)
	for name, c := range map[string]struct{ packages, script string }{
		"tensorflow": {
			"pandas matplotlib scikit-learn opencv-python tensorflow-datasets graphviz pydot",
			"import keras, tensorflow_datasets as tfds; tfds.load; keras.utils.plot_model(keras.Sequential([keras.Input([3]), keras.layers.Dense(2)]), 'model.png'); open('model.png')",
		},
		"pytorch": {"transformers datasets accelerate fastai hydra-core", "from transformers import Trainer; import fastai.vision.all, datasets, hydra"},
		"mlx":     {"mlx-lm", "from mlx_lm import generate"},
	} {
		t.Run(name, func(t *testing.T) {
			u := sharedSetup(t).user
			prefix := u.run(t, 0, "setup", "--yes", "--no-check", "--stack", name, "--name", "course").Env.Path
			defer u.run(t, 0, "remove", "--yes", "course")
			u.run(t, 0, append([]string{"add", "--yes"}, strings.Fields(c.packages)...)...)
			u.with("PATH="+prefix+"/bin:/usr/bin:/bin").exec(t, prefix+"/bin/python", "-c", c.script)
			requireFindings(t, u.run(t, 0, "doctor", "--deep"), report.Pass)
		})
	}
}
