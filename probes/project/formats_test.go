package project

import (
	"strings"
	"testing"
)

func TestEnvironment(t *testing.T) {
	p := expect(t, files{"more.txt": "c", "environment.yml": `name: course
channels: [pytorch, nodefaults]
dependencies:
  - python==3.10
  - pytorch::PyTorch=2.1=py3.10_cuda*
  - forge/linux-64::numpy >= 1.24, <2.*
  - scipy 1.11.* py310*
  - jpeg=9e
  - pandas=1.5|2.0
  - blas=*=mkl
  - libfoo[version='>=2', build=h1]
  - pywin32  # [win]
  - nccl  # [not (osx or win)]
  - tqdm  # [pretty]
  - sel(osx): appnope
  - what is this?
  - pip:
    - --extra-index-url https://x.test/s
    - -r file:more.txt
    - "a>=1; os_name == 'nt'"
prefix: /elsewhere
`}, `
		channel @pytorch
		conda python==3.10
		conda pytorch==2.1 build py3.10_cuda* @pytorch
		conda numpy>=1.24,<2 @forge
		conda scipy==1.11.* build py310*
		conda jpeg===9e
		conda pandas==2.0
		conda blas build mkl
		conda libfoo>=2 build h1
		conda pywin32 ; sys_platform == "win32"
		conda nccl ; sys_platform != "darwin" and sys_platform != "win32"
		conda tqdm
		conda appnope ; sys_platform == "darwin"
		unreadable environment.yml, line 16
		index @https://x.test/s
		option -r file:more.txt
		pip c
		pip a>=1 ; os_name == 'nt'`)
	if p.Name != "course" || p.Python != "==3.10.*" || p.PythonIs != Required {
		t.Errorf("%+v", p)
	}
}

func TestAParsersErrorIsTheAnswer(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"environment.yml", "dependencies:\n  - a\n\t- b\n", "environment.yml, line 2: This is not valid YAML: found a tab"},
		{"conda.yaml", "dependencies:\n\t- a\n", "conda.yaml, line 2: This is not valid YAML"},
		{"environment.yml", "dependencies: &d\n  - a\n  - *d\n", "This is not valid YAML: it holds itself"},
		{"environment.yml", "dependencies:\n  - a\n   - b\n", "line 2: This is not a conda package"},
		{"environment.yml", "- a\n- b\n", "line 1: This is not an item"},
		{"pyproject.toml", "[project]\ndependencies = ['a']\nversion = one\n[tool.uv.sources]\na.path = 'a'", "line 3: This is not valid TOML"},
		{"Pipfile", "[packages]\na = '*'\nb\n", "Pipfile, line 3: This is not valid TOML"},
		{"setup.cfg", "[options]\n\ninstall_requires =\n  a\nb\n", "setup.cfg, line 5: This is not valid INI"},
	} {
		p := mustRead(t, write(t, files{c.name: c.text, "train.py": "import torch"}))
		expectIn(t, p.Unread, c.want)
		if packagesOf(p) != "" {
			t.Errorf("%q gave %q", c.text, brief(p))
		}
	}
	cutOff := files{"uv.lock": uvLock + "\n[[pack", "pyproject.toml": "[project]\ndependencies = ['a']"}
	expectIn(t, mustRead(t, write(t, cutOff)).Unread, "uv.lock, line", "not valid TOML")
	expectIn(t, mustRead(t, write(t, files{"uv.lock": uvLock, "pyproject.toml": "[project"})).Unread, "pyproject.toml, line 1")
}

func TestPyproject(t *testing.T) {
	p := expect(t, files{"libs/m/pyproject.toml": "[project]\nname = 'member'", "pyproject.toml": `[build-system]
[project]
name = "mine"
requires-python = ">= 3.10"
dependencies = [
  "torch>=2", "tool", "member",
  "no good",
]
optional-dependencies = {plot = ["matplotlib"], gpu = ["cupy"]}
[dependency-groups]
dev = ["mine[plot]", {include-group = "Test"}]
test = ["pytest", {include-group = "dev"}]
docs = ["sphinx"]
[tool.uv]
constraint-dependencies = ["numpy<2"]
workspace.members = ["libs/*"]
[tool.uv.sources]
torch = [{index = "cuda", marker = "sys_platform == 'linux'"}, {index = "cuda", extra = "gpu"}]
tool = {git = "https://x.test/t", tag = "v1", subdirectory = "py"}
member = {workspace = true}
[[tool.uv.index]]
name = "cuda"
url = "https://x.test/cu"
explicit = true
[[tool.uv.index]]
url = "https://x.test/all"
`}, `
		pip torch>=2 @https://x.test/cu ; sys_platform == 'linux'
		pip torch>=2 ; sys_platform != "linux"
		direct tool @git+https://x.test/t@v1#subdirectory=py
		direct member @./libs/m editable
		unreadable pyproject.toml, line 7
		pip matplotlib
		pip pytest
		constraint numpy<2
		index cuda @https://x.test/cu
		index @https://x.test/all`)
	expectIn(t, *p, "Name:mine", "Python:>=3.10", "Packaged:true", "not taken: gpu.", "not taken: docs.")
}

func TestPyprojectWithAFileOrAFault(t *testing.T) {
	expect(t, files{"base": "a", "pyproject.toml": "[project]\ndynamic = ['dependencies']\n[tool.setuptools.dynamic]\ndependencies = {file = 'base'}"},
		"option dependencies from base\npip a")
	if _, err := Read(write(t, files{"pyproject.toml": "a = " + strings.Repeat("[", 1<<20)})); err == nil {
		t.Error("a million brackets were read")
	}
}

func TestPoetry(t *testing.T) {
	p := expect(t, files{"pyproject.toml": `[tool.poetry.dependencies]
python = "^3.9"
a = "^0.2.3"
b = "~1.2"
c = "1.2.*"
d = ">=1 <3"
e = [{version = "1.0", python = "<3.11"}, {version = "*", python = "~3.11 || ^3.12.1", platform = "darwin"}]
f = {version = "2+cu1", source = "cuda", extras = ["x"]}
g = {git = "git@x.test:me/g.git", branch = "main"}
h = {path = "h", develop = true}
i = {version = "*", optional = true}
j = "latest"
[tool.poetry.group.test.dependencies]
k = "^0.0"
[tool.poetry.group.docs]
optional = true
dependencies.l = "*"
[[tool.poetry.source]]
name = "cuda"
url = "https://x.test/cu"
priority = "explicit"
`}, `
		pip a>=0.2.3,<0.3
		pip b>=1.2,<1.3
		pip c==1.2.*
		pip d>=1,<3
		pip e==1.0 ; python_version < "3.11"
		pip e ; (python_version >= "3.11" and python_version < "3.12" or python_full_version >= "3.12.1" and python_version < "4") and sys_platform == "darwin"
		pip f[x]==2+cu1 @https://x.test/cu
		direct g @git+ssh://git@x.test/me/g.git@main
		direct h @./h editable
		unreadable pyproject.toml, line 12
		pip k>=0.0,<0.1
		index @https://x.test/cu`)
	expectIn(t, *p, "Python:>=3.9,<4", "not taken: i.", "not taken: docs.")
}

const pipfile = "[[source]]\nname = 'pypi'\nurl = 'https://x.test/simple'\n[packages]\na = '*'\n" +
	"b = {version = '>=2', os_name = \"== 'nt'\"}\n[dev-packages]\nc = '*'\n[requires]\npython_version = '3.9'"

func TestPipenv(t *testing.T) {
	expectIn(t, *expect(t, files{"Pipfile": pipfile}, "index @https://x.test/simple\npip a\npip b>=2 ; os_name == 'nt'"), "Python:==3.9.*", "not taken: c.")
	expect(t, files{"Pipfile": pipfile, "Pipfile.lock": `{"_meta": {"pipfile-spec": 6}, "develop": {"c": {"version": "==1"}},
		"default": {"a": {"version": "==1"}, "b": {"version": "*"},
		"z": {"git": "https://x.test/z", "ref": "abc", "markers": "python_version >= '3.6'"}}}`},
		"index @https://x.test/simple\npip a==1\npip b\ndirect z @git+https://x.test/z@abc locked")
}

func TestAListInSetupCfgGoesOnPastCommentsAndBlankLines(t *testing.T) {
	long := "[metadata]\nname = a\nkeywords =\n" + strings.Repeat("  word\n", 2000)
	p := expect(t, files{"setup.cfg": long + "[options]\ninstall_requires = a\n\n# why\n  b>=1\n  ; c\n  a\n  no good\nzip_safe = no"},
		"pip a\npip b>=1\npip a\nunreadable setup.cfg, line 2011")
	expectIn(t, p.Lines[2].Where, "line 2010")
}

func TestSetuptools(t *testing.T) {
	p := expect(t, files{"setup.cfg": "[metadata]\nname = mine\n[options]\npython_requires = >=3.8\ninstall_requires =\n  a>=1 # why\n" +
		"  b; os_name == 'nt'\n[options.extras_require]\nx =\n  c"}, "pip a>=1\npip b ; os_name == 'nt'")
	expectIn(t, *p, "Name:mine", "Python:>=3.8", "not taken: x.")
	for code, want := range map[string]string{
		"base = ['a', # why\n 'b' '>=1']\nsetup(name='x', install_requires=base + ['c; os_name==\\'nt\\''], zip_safe=False)": "pip a\npip b>=1\npip c ; os_name=='nt'",
		"_all = ['a>=1', 'b']\ndeps = table(_all)\nneed = [deps['a']]\nsetup(install_requires=list(need))":                   "pip a>=1",
		"setup(install_requires=open('reqs/constraints.txt').readlines())":                                                   "option install_requires from reqs/constraints.txt\npip z",
		"x = x\nsetup(**{'install_requires': ['a'] + find() + x})":                                                           "pip a\nunreadable setup.py, line 3",
	} {
		expectIn(t, *expect(t, files{"setup.py": "from setuptools import setup\n" + code, "reqs/constraints.txt": "z"}, want), "Packaged:true")
	}
}
