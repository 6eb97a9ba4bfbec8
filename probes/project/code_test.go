package project

import (
	"strings"
	"syscall"
	"testing"
)

func TestAProjectKnownByItsCode(t *testing.T) {
	dir := write(t, files{
		"train.py": "import os, torch.nn as nn, utils\nfrom lib.data import load\nfrom core import x\nimport tensorflow\n" +
			"try:\n    import apex\nexcept ImportError:\n    import cPickle",
		"utils.py": "def f():\n    import cv2\nimport torch", "lib/data.py": "", "tensorflow/intro.py": "",
		"src/core/__init__.py": "", "src/core/datasets.py": "", "src/core/a.py": "from . import b\nimport datasets",
		"tools/run.py": "import sys\nsys.path.append('../far')\nimport helper, near", "tools/near.py": "", "far/away/helper.py": "",
		"tests/test_a.py": "import pytest", "cut.ipynb": "{\n]", "node_modules/a.py": "import no", ".ipynb_checkpoints/a.py": "import no",
		"env/conda-meta/history": "", "env/a.py": "import no",
	})
	must(t, syscall.Mkfifo(dir+"/pipe.py", 0o600))
	p := mustRead(t, dir)
	expectLines(t, p, "unreadable cut.ipynb, line 2\nimport torch\nimport tensorflow\nimport apex\nimport cv2\nimport pytest\nimport datasets")
	expectIn(t, p.Code.Imports, "{Name:torch.nn Where:train.py, line 1 Optional:false}", "apex Where:train.py, line 6 Optional:true",
		"cv2 Where:utils.py, line 2 Optional:true", "test_a.py, line 1 Optional:true")
	// A script alone leads to the modules that it imports, and to no others.
	expectLines(t, mustRead(t, dir+"/train.py"), "import torch\nimport tensorflow\nimport apex\nimport cv2")
}

func TestCodeBesideAListAddsNoLines(t *testing.T) {
	p := expect(t, files{"requirements.txt": "a", "n.ipynb": notebook("", "%pip install b\nimport c")}, "pip a")
	expectIn(t, *p, "{Name:c Where:n.ipynb, cell 2, line 2 Optional:false}", "Python:==3.11.* PythonIs:3 PythonFrom:n.ipynb")
}

func TestInstallsInANotebook(t *testing.T) {
	expect(t, files{"repo/list": "r", "n.ipynb": notebook(
		"%pip install -qU a 'b[x]>=1' --target /t c>=2 > /dev/null 2>&1 # d",
		"if colab:\n    !{sys.executable} -m pip -q install \\\n  e -i https://x.test/s && apt install sox",
		"%conda install -y -c forge f=1\n!uv pip install --system a g {h}",
		"%%bash\npip3 install i\nimport no\npip uninstall no", "pip install j",
		"%cd repo\n!pip install -qr list -e .\n# !pip install no\n!echo pip install no",
		"%%writefile made.py\nimport k", "import made", "%%html\nimport no",
	)}, `
		pip a
		pip b[x]>=1
		pip c>=2
		pip e @https://x.test/s
		index @https://x.test/s
		apt sox
		channel @forge
		conda f==1.*
		pip g
		unreadable n.ipynb, cell 3, line 2
		pip i
		pip j
		option -r list
		pip r
		direct @./repo editable
		import k`)
}

func TestCommandsAreReadAsAShellWould(t *testing.T) {
	for command, want := range map[string]string{
		`pip install a>=1,<2 2>/dev/null b`:                     "pip a>=1,<2\npip b",
		`(cd My\ Drive && pip install -e .)`:                    "direct @./My Drive editable",
		`pip install -e './HW #2' # mine`:                       "direct @./HW #2 editable",
		`A=1 pip install "a; os_name == 'nt'" | tail -n 1`:      "pip a ; os_name == 'nt'",
		`pip install git+https://x.test/a#egg=a&subdirectory=b`: "direct a @git+https://x.test/a#egg=a&subdirectory=b",
		`pip install "a`: "unreadable the command",
	} {
		expectLines(t, ReadCommand(command, t.TempDir()), want)
	}
}

func TestInlineMetadata(t *testing.T) {
	dir := write(t, files{"run.py": "#!/usr/bin/env python\n# /// script\n# requires-python = '>=3.12'\n#\n# dependencies = [\n#   'pillow',\n# ]\n# ///\nimport PIL"})
	p := mustRead(t, dir+"/run.py")
	expectLines(t, p, "pip pillow")
	expectIn(t, *p, "Name:run ", "Python:>=3.12", "Where:run.py, line 6", "Name:PIL")
}

func TestTheAgeOfCode(t *testing.T) {
	const tf = "import tensorflow as tf\n"
	for code, want := range map[string]string{
		tf + "with tf.Session() as s: pass":                                        "|a.py, line 2: tensorflow.Session|",
		"from tensorflow.contrib import slim":                                      "|a.py, line 1: tensorflow.contrib|",
		"import tensorflow.compat.v1 as tf\ntf.Session()":                          "||",
		tf + "tf.compat.v1.Session()\n# tf.Session\n'tf.Session'":                  "||",
		tf + "tf = tf.compat.v1\ntf.Session()":                                     "||",
		tf + "if tf.__version__ < '2':\n    tf.Session()":                          "||",
		tf + "try:\n    tf.set_random_seed(1)\nexcept Exception: pass":             "||",
		"import torchvision.transforms.functional as tf\ntf.log(x)":                "||",
		"from keras.layers.core import Dense":                                      "a.py, line 1: keras.layers.core||",
		"from keras import backend as K\nK.mean(x)":                                "a.py, line 2: keras.backend.mean||",
		"from tensorflow.keras import backend as K\nK.mean(x)":                     "||",
		tf + "tf.keras.optimizers.Adam(lr=1)":                                      "a.py, line 2: Optimizer.lr=||",
		tf + "model.fit_generator(g)":                                              "a.py, line 2: Model.fit_generator||",
		"os.environ['KERAS_BACKEND'] = 'jax'":                                      "||jax",
		"os.environ.setdefault('KERAS_BACKEND', 'torch')":                          "||torch",
		"if os.environ['KERAS_BACKEND'] == 'jax': os.getenv('KERAS_BACKEND', 'x')": "||",
	} {
		c := mustRead(t, write(t, files{"a.py": code})).Code
		if got := strings.Join([]string{c.Keras2, c.TensorFlow1, c.KerasBackend}, "|"); got != want {
			t.Errorf("%q gave %q", code, got)
		}
	}
	ported := files{"a.py": tf + "def unused(): tf.log(1)", "b.py": tf + "@tf.function\ndef f(): pass"}
	if evidence := mustRead(t, write(t, ported)).Code.TensorFlow1; evidence != "" {
		t.Errorf("a leftover counted: %s", evidence)
	}
}
