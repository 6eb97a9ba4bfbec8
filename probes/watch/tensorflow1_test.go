package watch

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"metalready/probes/base/stored"
	"metalready/probes/sharedtest"
)

// twoTensorFlows says of each module which TensorFlow it belongs to.
var twoTensorFlows = map[string]string{
	"tensorflow/__init__.py":              "import tensorflow.compat.v1, tensorflow.python.client.session, tensorflow.python.eager.context\nof = 2",
	"tensorflow/train.py":                 "of = 2",
	"tensorflow/newer.py":                 "of = 2",
	"tensorflow/compat/v1/__init__.py":    "from . import train\nof = 1\ndef disable_v2_behavior(): print('graphs')",
	"tensorflow/compat/v1/train.py":       "of = 1",
	"tensorflow/python/client/session.py": "class BaseSession: of = 2",
	"tensorflow/python/eager/context.py":  "context = None",
	"library.py":                          "from tensorflow import of",
}

func TestOnlyTheUsersCodeGetsCompatV1(t *testing.T) {
	python, err := exec.LookPath("python3")
	if err != nil {
		t.Skip(err)
	}
	site := filepath.Join(t.TempDir(), "site-packages")
	for name, code := range twoTensorFlows {
		if err := stored.WriteBytes(filepath.Join(site, name), []byte(code)); err != nil {
			t.Fatal(err)
		}
	}
	const start = "from metalready_watch import tensorflow_1; tensorflow_1.start()\n"
	for code, want := range map[string]string{
		"import tensorflow as tf; print(tf.of, tf.train.of, tf.compat.v1.of)":   "graphs\n1 1 1",
		"from tensorflow import *; print(of)":                                   "graphs\n1",
		"import tensorflow.train as t; print(t.of)":                             "graphs\n1",
		"from tensorflow.train import of; print(of)":                            "graphs\n1",
		"from tensorflow.newer import of; print(of)":                            "graphs\n2",
		"import tensorflow.python.client.session as s; print(s.BaseSession.of)": "graphs\n2",
		"import library; print(library.of)":                                     "graphs\n2",
		"from tensorflow import contrib":                                        "tf.contrib was removed",
	} {
		command := exec.CommandContext(t.Context(), python, "-BS", "-c", start+code)
		command.Env = append(os.Environ(), "PYTHONPATH="+filepath.Join(sharedtest.Root(), "assets", "watch")+":"+site)
		if printed, _ := command.CombinedOutput(); !strings.Contains(string(printed), want) {
			t.Errorf("%s printed %s", code, printed)
		}
	}
}
