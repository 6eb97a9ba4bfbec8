package project

import (
	"slices"
	"strings"
	"testing"
)

func TestInstructionsGiveWhatTheAuthorsInstalled(t *testing.T) {
	const code = "import torch, sklearn, transformers, numpy\nimport own_lib"
	fenced := func(commands string) string { return "Run:\n\n```sh\n" + commands + "\n```\n" }
	for name, c := range map[string]struct {
		files        files
		want, python string
	}{
		"commands": {files{"README.md": fenced("$ conda create -n x python=3.9.7 -y\npip install transformers==4.20.1 \\\n  seqeval\npip install transformers==4.9")},
			"pip transformers==4.20.1|pip seqeval", "==3.9.*"},
		"inline code":        {files{"README.md": "Just `pip install seqeval==1.2` and go."}, "pip seqeval==1.2", ""},
		"a command in prose": {files{"README.md": "pip install numpy==1.21 and then relax"}, "pip numpy==1.21", ""},
		"a list": {files{"README.md": "- Python 3.10\n- cuda==10.1\n- **PyTorch** 1.8\n- [scikit-learn](https://docs.test/1.0) (0.24.2)\n- pandas 1.1\n- numpy >= 1.2"},
			"pip torch==1.8.*|pip scikit-learn==0.24.2|pip numpy>=1.2", "==3.10.*"},
		"a table":    {files{"README.md": "| Package | Version |\n|---|---|\n| numpy | 1.21.x |\n| BERT | 85.3 |"}, "pip numpy==1.21.*", ""},
		"a wide one": {files{"README.md": "| python | torch |\n|:-:|:-:|\n| 3.9 | 1.13.1 |"}, "pip torch==1.13.1", "==3.9.*"},
		"a sentence": {files{"readme.rst": "We use Python 3.6+, `transformers` v4.6.1 and torch 1.7 or later."}, "pip transformers==4.6.1|pip torch>=1.7", ""},
		"a script":   {files{"install.sh": "if true; then\n  conda install pytorch==1.12.1 -c pytorch\nfi"}, "conda pytorch==1.12.1", ""},
		"docker":     {files{"Dockerfile": "FROM python:3.11-slim\nRUN apt install gcc && \\\n pip install einops==0.6"}, "pip einops==0.6", "==3.11.*"},
		"itself":     {files{"README.md": fenced("pip install demo own-lib your-package\npip install -e .\npip install -r absent.txt")}, "", ""},
		"an index":   {files{"README.md": fenced("pip install mine -i https://index.test/s")}, "index @https://index.test/s|pip mine @https://index.test/s", ""},
		"beside a list": {files{
			"requirements.txt": "transformers\nnumpy==1.22", "experiments.txt": "transformers==4.31.0\nnumpy==1.1\nnvitop", ".python-version": "3.12",
			"README.md": "Tested with Python 3.9 and torch 2.1.\n" + fenced("pip install -r experiments.txt\npip install scikit-learn black"),
		}, "pip transformers==4.31.0|pip scikit-learn", "==3.12.*"},
	} {
		c.files["train.py"], c.files["own_lib/__init__.py"] = code, ""
		p := mustRead(t, write(t, c.files))
		before := len(p.Lines)
		p.ReadInstructions()
		if got := strings.Join(brief(p)[before:], "|"); got != c.want || p.Python != c.python {
			t.Errorf("%s gave %q and Python %q", name, got, p.Python)
		}
	}
}

func TestAPartHasTheInstructionsOfItsRepository(t *testing.T) {
	dir := write(t, files{".git/HEAD": "", "README.md": "Needs torch 1.13.1.", "vae/main.py": "import torch"})
	p := mustRead(t, dir+"/vae")
	p.ReadInstructions()
	if !slices.Equal(p.Instructions, []string{dir + "/README.md"}) {
		t.Errorf("it read %v", p.Instructions)
	}
	expectLines(t, p, "import torch\npip torch==1.13.1")
}

func TestPoetrysAnyPatch(t *testing.T) {
	p := mustRead(t, write(t, files{"pyproject.toml": "[tool.poetry.dependencies]\npython = '3.10.x'\nnumpy = '1.x'"}))
	expectLines(t, p, "pip numpy==1.*")
	expectIn(t, *p, "Python:==3.10.*")
}
