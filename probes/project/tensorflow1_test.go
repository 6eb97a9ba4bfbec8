package project

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestTensorFlow1IsProvedAsItWouldBeRun(t *testing.T) {
	for code, want := range map[string][]string{
		"import tensorflow as tf\ntf.placeholder()\ntf.contrib.rnn()":  {"tensorflow", "tensorflow.compat.v1.placeholder", "tensorflow.contrib.rnn"},
		"from tensorflow.train import Saver\nimport tensorflow.python": {"tensorflow.compat.v1.train.Saver", "tensorflow.python"},
		"import tensorflow as tf\ntf.ones()":                           {"tensorflow", "tensorflow.ones"},
	} {
		var got []string
		for _, name := range ReadProgram(write(t, files{"a.py": code}) + "/a.py").Needs().ForPrograms() {
			got = append(got, name.Whole)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", code, diff)
		}
	}
}
