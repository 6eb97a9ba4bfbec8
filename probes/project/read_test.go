package project

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"metalready/probes/model/report"
)

func TestTheChoiceAmongFiles(t *testing.T) {
	for _, names := range []string{ // the first wins
		"requirements_macos_arm64.txt requirements_macos_amd64.txt requirements-cpu.txt requirements.txt",
		"requirements-cpu.txt requirements.txt",
		"requirements.txt requirements-cu118.txt requirements_win.txt requirements-extra.txt pyproject.toml",
		"requirements_linux.txt requirements_windows.txt requirements-dev.txt requirements_linux_arm64_test.txt",
		"environment.yml requirements.txt",
		"envs/mac.yaml environment.yml",
		"requirements/base.txt requirements/ci.txt requirements/vision.txt",
		"code/requirements.txt docs/requirements.txt a/b/requirements.txt",
		"frozen.txt",
		"Requirments.txt",
	} {
		content := files{"words.txt": "cat\ndog", "config.yaml": "rate: 1", "venv/pyvenv.cfg": "", "venv/requirements-mac.txt": "a"}
		for name := range strings.FieldsSeq(names) {
			texts := map[string]string{".txt": "a==1", ".toml": "[project]\ndependencies = ['a']"}
			content[name] = cmp.Or(texts[filepath.Ext(name)], "dependencies: [a]")
		}
		p, all := mustRead(t, write(t, content)), strings.Fields(names)
		if p.Files[0] != filepath.Join(p.Folder, all[0]) || len(p.Others) != len(all)-1 || len(all) > 1 && !strings.HasPrefix(p.Why, all[0]) {
			t.Errorf("of %s: %v, %v, %s", names, p.Files, p.Others, p.Why)
		}
	}
}

func TestAFileThatIncludesAnother(t *testing.T) {
	p := expect(t, files{"requirements.txt": "a", "requirements-dev.txt": "-r requirements.txt\nb", "requirements-gpu.txt": "-r requirements.txt\nc"},
		"option -r requirements.txt\npip a\npip c")
	expectIn(t, p.Why, "it includes requirements.txt")
}

func TestAListForTheDocsIsNotTheProjects(t *testing.T) {
	p := expect(t, files{"docs/requirements.txt": "sphinx", "train.py": "import torch"}, "import torch")
	expectIn(t, p.Others, "docs/requirements.txt")
}

func TestFilesThatTheUserGives(t *testing.T) {
	dir := write(t, files{"requirements/dev.txt": "a", "requirements.txt": "b", "my list": "dependencies:\n- c", "lock (1).txt": pylock,
		"train": "#!/usr/bin/env python\nimport torch", "x.py": "import jax", ".python-version": "3.11.9\n"})
	p := mustRead(t, dir+"/requirements/dev.txt", dir+"/my list", dir+"/my list")
	expectLines(t, p, "pip a\nconda c")
	expectIn(t, *p, "Folder:"+dir+" Name:demo", "Python:==3.11.* PythonIs:1", "Name:jax")
	expectIn(t, p.Others, dir+"/requirements.txt")
	expectIn(t, brief(mustRead(t, dir+"/lock (1).txt")), "direct d")
	expectLines(t, mustRead(t, dir+"/train"), "import torch")
	if list, err := ReadList(dir + "/requirements.txt"); err != nil || len(list.Code.Imports) > 0 || len(list.Lines) != 1 {
		t.Error(list, err)
	}
}

func TestAFileInDownloadsIsAlone(t *testing.T) {
	home := write(t, files{"Downloads/course.txt": "a\n-r taxes/all.txt", "Downloads/taxes/all.txt": "b", "Downloads/x.py": "import jax"})
	t.Setenv("HOME", home)
	p := mustRead(t, home+"/Downloads/course.txt")
	expectLines(t, p, "pip a\nunreadable course.txt, line 2")
	expectIn(t, *p, "Name:course", "Imports:[]")
}

func TestWhatNothingCanBeMadeOf(t *testing.T) {
	dir := write(t, files{"a.png": "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR", "empty/README": "", "blank.txt": "# nothing", "huge.txt": "",
		"notes.md": "Setup\nFirst get the data.\nThen train it.", "cut.ipynb": "{\n\"cells\": [\n{]", "slip/requirements.txt": "numpy = 1"})
	must(t, syscall.Mkfifo(dir+"/pipe", 0o600))
	must(t, os.Truncate(dir+"/huge.txt", MaxFileBytes+1))
	must(t, os.Rename(dir+"/cut.ipynb", dir+"/empty/.cut.ipynb"))
	for name, want := range map[string]string{"absent": "does not exist", "a.png": "not a text file", "pipe": "not a file",
		"empty": "no list of packages, and no Python code", "blank.txt": "names no packages", "huge.txt": "larger than 16 MB",
		"notes.md": "not a list of packages", "empty/.cut.ipynb": "line 3: This notebook is damaged", "slip": "line 1: pip does not take"} {
		_, err := Read(filepath.Join(dir, name))
		if problem := (*report.Problem)(nil); !errors.As(err, &problem) || !problem.Usage || !strings.Contains(problem.Title, want) {
			t.Errorf("%s: %v", name, err)
		}
	}
	_, err := Read(dir, dir+"/blank.txt")
	expectIn(t, err, "A folder cannot")
}

func TestDigest(t *testing.T) {
	for _, c := range []struct {
		name, before, after string
		changes             bool
	}{
		{"more.txt", "a", "a\nb", true},
		{"more.txt", "a\n", "a\r\n", false},
		{"n.ipynb", notebook("import a", "import b"), notebook("x = 1", "import b, os\nimport a.c"), false},
		{"n.ipynb", notebook("import a"), notebook("import a, b"), true},
		{"n.ipynb", notebook("%pip install a"), notebook("%pip install a==2"), true},
	} {
		content := files{c.name: c.before}
		if c.name == "more.txt" {
			content["requirements.txt"] = "-r more.txt"
		}
		dir := write(t, content)
		for _, given := range []string{dir, dir + "/" + c.name} {
			must(t, os.WriteFile(dir+"/"+c.name, []byte(c.before), 0o644))
			p := mustRead(t, given)
			before := p.Digest()
			must(t, os.WriteFile(dir+"/"+c.name, []byte(c.after), 0o644))
			if changed := DigestOf(p.Read) != before; changed != c.changes {
				t.Errorf("%s from %q to %q: changed is %v", given, c.before, c.after, changed)
			}
		}
	}
}
