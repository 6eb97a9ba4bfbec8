package project

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func packagesOf(p *Project) string {
	var names []string
	for _, line := range p.Lines {
		if line.isPackage() {
			names = append(names, line.Name)
		}
	}
	return strings.Join(names, " ")
}

func TestProseIsNoPackage(t *testing.T) {
	for _, c := range []struct {
		text, packages string
		unread         int
	}{
		{"requests\n\nrarepkg\nCython\n\nRarePkg\nlogging-tree", "requests rarepkg cython rarepkg logging-tree", 0},
		{"Pillow\n\nrarepkg", "pillow rarepkg", 0},
		{"# mine\nRarePkg\n\nsix", "rarepkg six", 0},
		{"Dependencies\n\nsix\n\nOptional:\nrarepkg", "six rarepkg", 0},
		{"Birdsong\n========\nsix", "six", 0},
		{"Birdsong\n\nsix", "six", 1},
		{"\nBirdsong\nsix==1\nidna==3", "six idna", 1},
		{"birdsong\n---\nsix", "six", 2},
		{"Birdsong>=0\n\nsix", "birdsong six", 0},
		{"six\nPlotting\nseaborn", "six seaborn", 1},
		{"six\nworks with scipy==1.11\neither jax==0.4", "six", 2},
		{"scipy rarepkg==1", "scipy rarepkg", 0},
		{"We ran all of this on one\nlaptop\nsix\nrarepkg", "six rarepkg", 2},
		{"Skip to content\nSign in\nPricing\nExplore\nsix==1\nrarepkg", "six rarepkg", 4},
		{"six\n2024-05-01\nme@mail.example\nscipy@1.11\ngcc >= 5\nSee [docs]\nREADME.md", "six", 6},
		{"<<<<<<< HEAD\nrarepkg\n=======\nsix\n>>>>>>> main", "rarepkg six", 3},
		{"Package Version\n------- -------\nsix 1.0\nTotal 1 package", "six", 1},
	} {
		p := mustRead(t, write(t, files{"requirements.txt": c.text}))
		if packagesOf(p) != c.packages || len(p.Unread) != c.unread {
			t.Errorf("%q gave %q, and unread %q", c.text, packagesOf(p), p.Unread)
		}
	}
}

func TestADocumentIsCalledWhatItIs(t *testing.T) {
	const rich = "{\\rtf1\\ansi\nsix==1.0\\\nidna\n}"
	for _, c := range [][3]string{
		{"requirements.txt", "\n<!doctype html>\n<body>\nPricing\nsix\n</body>", "is a web page"},
		{"requirements.txt.html", "<html>\nsix", "is a web page"},
		{"environment.yml", "<!-- saved -->\ndependencies:\n- six", "is a web page"},
		{"requirements.txt", "version https://lfs.example/spec/v1\noid sha256:aa\nsize 9", "Git LFS"},
		{"requirements.txt", rich, "is rich text"},
		{"Untitled.rtf", rich, "is rich text"},
		{"frozen.txt", rich, "is rich text"},
		{"requirements.rtfd/TXT.rtf", rich, "is rich text"},
		{"requirements.docx", "PK\x03\x04" + strings.Repeat("\x00", 26) + "[Content_Types].xml", "formatted document"},
	} {
		dir := write(t, files{c[0]: c[1], "train.py": "import torch", "letter.rtf": `{\rtf1 Dear all}`})
		p := mustRead(t, dir)
		if expectIn(t, p.Unread, c[0], c[2]); packagesOf(p) != "" || len(p.Unread) != 1 {
			t.Errorf("%s: %q, %q", c[0], brief(p), p.Unread)
		}
		_, err := ReadList(filepath.Join(dir, c[0]))
		expectIn(t, err, c[2])
	}
}

func TestWhatMayHideAPackageIsUnread(t *testing.T) {
	const project = "[project]\nname = 'x'\n"
	for want, content := range map[string]files{
		"more.txt does not exist":        {"requirements.txt": "six\n-r more.txt"},
		"more.txt is in iCloud":          {"requirements.txt": "six\n-r more.txt", ".more.txt.icloud": ""},
		"frozen.txt is in iCloud":        {".frozen.txt.icloud": ""},
		"sub/b.ipynb is in iCloud":       {"sub/.b.ipynb.icloud": ""},
		"notebook is damaged":            {"b.ipynb": `{"cells": [`},
		"environment.yml is a web page":  {"environment.yml": "<html>", "requirements.txt": "six"},
		`line 3: A second YAML`:          {"environment.yml": "dependencies:\n- six\n---\ndependencies:\n- idna"},
		`If you meant "dependencies"`:    {"environment.yml": "dependecies:\n- six"},
		`"packages" is not read`:         {"environment.yml": "dependencies: [six]\npackages: [idna]"},
		`"deppendencees" is not read`:    {"pyproject.toml": project + "deppendencees = ['six']"},
		`If you meant "project"`:         {"pyproject.toml": "[projcet]\ndependencies = ['six']"},
		`directly under [project]`:       {"pyproject.toml": project + "[project.urls]\ndependencies = ['six']"},
		`"dpendencies" is not read`:      {"pyproject.toml": "[tool.poetry.dpendencies]\nsix = '*'"},
		`worked out when it is built`:    {"pyproject.toml": project + "dynamic = ['dependencies']"},
		`If you meant "packages"`:        {"Pipfile": "[pakages]\nsix = '*'"},
		`If you meant "options"`:         {"setup.cfg": "[option]\ninstall_requires = six"},
		`"install_require" is not read`:  {"setup.cfg": "[options]\ninstall_require = six"},
		`"instal_requires" is not read`:  {"setup.py": "setup(instal_requires=['six'])"},
		`Only the first 20000 entries`:   {"requirements.txt": strings.Repeat("six\n", MaxLines+1)},
		`Only the first 40000 lines of `: {"environment.yml": "dependencies:\n- six" + strings.Repeat("\n", maxListLines) + "- idna"},
	} {
		content["train.py"] = "import torch"
		p := mustRead(t, write(t, content))
		if expectIn(t, p.Unread, want); len(p.Unread) != 1 {
			t.Errorf("%s: %q", want, p.Unread)
		}
	}
}

func TestWhatHidesNoPackageIsNotUnread(t *testing.T) {
	for _, content := range []files{
		{"requirements.txt": "six", "b.ipynb": `{"cells": [`, ".c.py.icloud": "", ".notes.txt.icloud": "", "requirements.txt.rtf": `{\rtf1 }`},
		{"requirements.txt": "six", ".requirements.txt.icloud": "", ".requirements-dev.txt.icloud": ""},
		{"environment.yml": "---\nchannels: null\ndependencies: [six]\nprefix: /x\nplatforms: [osx-arm64]\n---\n"},
		{"pyproject.toml": "[project]\ndependencies = ['six']\n[tool.poe.tasks]\n[tool.uv]\nindex-url = 'https://x.test'"},
		{"setup.cfg": "[options]\npackages = find:\nsetup_requires = a\ninstall_requires = six\n[options.entry_points]"},
	} {
		if p := mustRead(t, write(t, content)); len(p.Unread) > 0 || packagesOf(p) != "six" {
			t.Errorf("%v: %q, %q", content, brief(p), p.Unread)
		}
	}
}

func TestAFileInICloudKeepsItsPlace(t *testing.T) {
	dir := write(t, files{".requirements.txt.icloud": "", "requirements-gpu.txt": "cupy", "train.py": "import torch, birdsong", ".birdsong.py.icloud": ""})
	p := mustRead(t, dir)
	expectLines(t, p, "unreadable requirements.txt\nunreadable birdsong.py\nimport torch")
	expectIn(t, p.Files, dir+"/requirements.txt")
	expectLines(t, mustRead(t, dir+"/train.py"), "unreadable birdsong.py\nimport torch")
	for _, name := range []string{"requirements.txt", ".requirements.txt.icloud"} {
		_, err := Read(filepath.Join(dir, name))
		expectIn(t, err, "is in iCloud")
	}
	expectIn(t, whyNot("list", &fs.PathError{Op: "read", Err: syscall.EDEADLK}), "is in iCloud")
}

func TestAFolderThatCannotBeListed(t *testing.T) {
	dir := write(t, files{"train.py": "import torch"})
	root, err := os.OpenRoot(dir)
	must(t, err)
	defer root.Close()
	// Even root cannot open a path that is too long.
	must(t, root.MkdirAll(strings.Repeat(strings.Repeat("d", 250)+"/", 17), 0o755))
	expectIn(t, mustRead(t, dir).Unread, "cannot be read")
}

func TestVariables(t *testing.T) {
	p := mustRead(t, write(t, files{"environment.yml": "dependencies: [six]\nabout: x\nvariables:\n" +
		"  A: old\n  THREADS: 04\n  EMPTY:\n  A: 'b=c d'\n  my-name: private\n  B=C: private\n  LIST: [private]\n"}))
	if !slices.Equal(p.Variables, []string{"THREADS=04", "EMPTY=", "A=b=c d"}) || len(p.Unread) > 0 ||
		strings.Contains(strings.Join(p.Notes, ""), "private") {
		t.Errorf("%q, %q, %q", p.Variables, p.Unread, p.Notes)
	}
	expectIn(t, p.Notes, `"about" is not read`, "line 8", "line 9", "line 10")
}

func TestAnExportDoesNotSpeakForTheProject(t *testing.T) {
	export := files{"environment.yml": exportMark + "torch, from osx-arm64.\ndependencies: [idna]", "metalready.lock.json": `{"wheels": []}`}
	expect(t, export, "conda idna")
	for name, text := range map[string]string{"requirements.txt": "six", "sub/requirements.txt": "six", "train.py": "import six"} {
		dir := write(t, files{name: text})
		before := mustRead(t, dir)
		digest := before.Digest()
		for name, text := range export {
			must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
		}
		after := mustRead(t, dir)
		if !slices.Equal(brief(after), brief(before)) || after.Digest() != digest || before.Digest() != digest {
			t.Errorf("beside %s: %q", name, brief(after))
		}
		expectLines(t, mustRead(t, dir+"/environment.yml"), "conda idna")
	}
}
