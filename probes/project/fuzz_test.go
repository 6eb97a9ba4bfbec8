package project

import (
	"path/filepath"
	"testing"

	"metalready/probes/pep508"
	"metalready/probes/pycode"
	"metalready/probes/requirement"
)

// fuzz holds a parser to what its callers rely on, whatever the text.
func fuzz(f *testing.F, parse parser, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, saved string) {
		text, err := decode([]byte(saved))
		if err != nil {
			return
		}
		r := newReader(dir)
		r.parse(source{dir + "/file", "file", text}, parse)
		for _, line := range r.Lines {
			_, err := pep508.AnyTarget.Applies(line.Marker, "")
			if err != nil || !pep508.IsSpecifier(line.Specifier) || line.Where == "" || line.isUnreadable() != (line.Problem != "") ||
				line.Name == "" && (line.Kind == Pip || line.Kind == Conda) ||
				line.Kind == Direct && !filepath.IsAbs(line.Place) && !requirement.IsAddress(line.Place) {
				t.Errorf("%+v", line)
			}
		}
		if !pep508.IsSpecifier(r.Python) {
			t.Errorf("Python %q", r.Python)
		}
	})
}

func FuzzRequirements(f *testing.F) {
	fuzz(f, (*reader).requirements, "a[b]>=1;os_name=='nt' \\\n --hash=x\n-e git+https://x.test/a#egg=a\n-r file\nb @ file:///b-1-py3-none-any.whl",
		"@EXPLICIT\nhttps://x.test/c/noarch/a-1-0.conda\na=1=b", "Package Version\na 1", "# Name Version Build\na 1 b c")
}

func FuzzEnvironment(f *testing.F) {
	fuzz(f, (*reader).environment, "name: a\nchannels: [b]\ndependencies:\n- c::d>=1,<2|3.*=e # [not win]\n- python=3\n- pip:\n  - f", "dependencies:\n\t- a")
}

func FuzzPyproject(f *testing.F) {
	fuzz(f, (*reader).pyproject,
		"[project]\ndependencies=['a']\n[dependency-groups]\ndev=[{include-group='dev'}]\n[tool.uv.sources]\na=[{git='https://x.test',marker='os_name==\"nt\"'}]",
		"[tool.poetry.dependencies]\npython='^3.9'\na=[{version='~1.2',python='<3.11 || 3.12.*',platform='linux'}]")
}

func FuzzUVLock(f *testing.F)     { fuzz(f, (*reader).uvLock, uvLock) }
func FuzzPylock(f *testing.F)     { fuzz(f, (*reader).pylock, pylock, "[[packages]]\nvcs = {}") }
func FuzzPoetryLock(f *testing.F) { fuzz(f, (*reader).poetryLock, poetryLock) }
func FuzzPipfile(f *testing.F)    { fuzz(f, (*reader).pipfile, pipfile) }

func FuzzPipfileLock(f *testing.F) {
	fuzz(f, (*reader).pipfileLock, `{"default": {"a": {"version": "==1", "markers": "os_name == 'nt'"}, "b": {"path": "."}}}`)
}

func FuzzSetupCfg(f *testing.F) {
	fuzz(f, (*reader).setupCfg, "[options]\npython_requires = >=3\ninstall_requires =\n  a\n  file: b")
}

func FuzzSetupPy(f *testing.F) {
	fuzz(f, (*reader).setupPy, "a = ['x>1']\nsetup(name='n', python_requires='>3', install_requires=list(a) + [d['x'], 'y' 'z'])")
}

func FuzzScript(f *testing.F) {
	fuzz(f, func(r *reader, file source) {
		s := pycode.Scan(pycode.File{Path: file.path, Name: file.name}, file.text)
		r.takeScripts([]*pycode.Script{s}, pycode.ModulesIn(r.Folder, nil), true)
	}, "# /// script\n# dependencies = ['a']\n# ///\nimport tensorflow as tf\ntf = tf.keras.optimizers.SGD(lr=1)\nos.system('pip install a')",
		"%cd a\n!pip install -qr b 'c>1' && conda install -c d e=1", notebook("%%bash\npip install a", "import b"))
}
