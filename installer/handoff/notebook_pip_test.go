package handoff

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"metalready/probes/base/stored"
	"metalready/probes/model/spec"
	"metalready/probes/pyenv"
)

// recordingPip prints what it is asked, and cannot install "broken".
const recordingPip = `import sys
words = sys.argv[1:]
if "-c" in words:
    at = words.index("-c")
    open("constraints", "w").write(open(words[at + 1]).read())
    del words[at : at + 2]
print(*words)
sys.exit("broken" in words)
`

// notebookEnv makes an environment with a framework, and gives a way to run a notebook's ! line in it.
func notebookEnv(t *testing.T) (prefix string, shell func(line string) string) {
	prefix = t.TempDir()
	create := "import sys, venv; venv.create(sys.argv[1], symlinks=True); print('%d.%d' % sys.version_info[:2], end='')"
	version, err := exec.CommandContext(t.Context(), "python3", "-c", create, prefix).Output()
	if err != nil {
		t.Skip("no Python: ", err)
	}
	files, err := NotebookPip(string(version), []spec.Limit{{Name: "tensorflow", Specifier: "==2.18.1"}, {Name: "setuptools", Specifier: "<81"}})
	site := pyenv.SitePackagesOf(string(version))
	for name, content := range map[string]string{
		site + "/pip/__init__.py": "", site + "/pip/__main__.py": recordingPip,
		site + "/numpy-2.0.2.dist-info/METADATA":       "Name: numpy\nVersion: 2.0.2\n",
		site + "/tensorflow-2.18.1.dist-info/METADATA": "Name: tensorflow\nVersion: 2.18.1\nRequires-Dist: protobuf<6\n",
		"bin/pip":  "#!/usr/bin/env python\nimport pip.__main__",
		"bin/uv":   "#!/usr/bin/env python\n" + recordingPip,
		"list.txt": "numpy==1.19  # old\nrich>=13\n",
	} {
		files[name] = []byte(content)
	}
	for name, content := range files {
		path := filepath.Join(prefix, name)
		err = errors.Join(err, stored.WriteBytes(path, content), os.Chmod(path, 0o700))
	}
	if err != nil {
		t.Fatal(err)
	}
	return prefix, func(line string) string {
		const kernel = "import os, sys; exec(open('etc/ipython/startup/metalready-pip.py').read()); os.system(sys.argv[1])"
		command := exec.CommandContext(t.Context(), pyenv.Interpreter(prefix), "-c", kernel, line)
		command.Dir = prefix
		printed, _ := command.Output()
		return strings.ReplaceAll(strings.TrimSpace(string(printed)), "\n", "; ")
	}
}

func TestANotebooksInstallersLeaveTheFrameworkAlone(t *testing.T) {
	prefix, shell := notebookEnv(t)
	for line, want := range map[string]string{
		"pip install -qU TensorFlow[and-cuda] rich":          "install -q -U rich",
		"python -m pip install tensorflow-gpu numpy==1.19":   "",
		"pip install --force-reinstall --user rich ./a":      "install rich ./a; install --force-reinstall --no-deps ./a",
		"pip install -r list.txt -i https://index.test":      "install -i https://index.test rich>=13",
		"pip install broken rich":                            "install broken rich; install broken; install rich",
		"pip uninstall -y numpy rich":                        "uninstall -y rich",
		"pip install --target=elsewhere numpy":               "install --target=elsewhere numpy",
		"pip show numpy":                                     "show numpy",
		"uv pip install --system w/numpy-3-py3-none-any.whl": "",
		"uv pip sync list.txt":                               "pip install rich>=13",
	} {
		if got := shell(line); got != want {
			t.Errorf("%s ran %q, not %q", line, got, want)
		}
	}
	constraints, _ := os.ReadFile(filepath.Join(prefix, "constraints"))
	for _, want := range []string{"tensorflow===2.18.1", "numpy===2.0.2", "protobuf<6", "tensorflow-cpu<0", "setuptools<81"} {
		if !strings.Contains(string(constraints), want+"\n") {
			t.Errorf("%s is not among %s", want, constraints)
		}
	}
}
