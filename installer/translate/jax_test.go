package translate

import (
	"fmt"
	"testing"

	"metalready/probes/pyenv"
)

func TestAJAXProjectGetsJAXAndThePluginOnlyOnRequest(t *testing.T) {
	const kerasOnJAX = "import os\nos.environ['KERAS_BACKEND'] = 'jax'\nimport keras\n"
	for _, c := range []struct{ on, stack, file, content, want string }{
		{"m4", "", "requirements.txt", "flax\noptax", "3.12 jax 0.12.1"},
		{"m4", "", "train.py", "import equinox", "3.12 jax 0.12.1"},
		{"m4", "", "requirements.txt", "jax==0.11.1", "3.12 jax 0.11.1"},
		{"m4", "", "requirements.txt", "jax\njax-metal==0.1.1", "3.12 jax 0.12.1"},
		{"m4", "", "requirements.txt", "jax\njax-mps", "3.12 jax-mps 0.11.1"},
		{"m4", "jax-mps", "requirements.txt", "flax", "3.12 jax-mps 0.11.1"},
		{"radeon", "", "requirements.txt", "jax[cuda12]>=0.11", "3.12 jax 0.4.38"},
		{"m4", "", "pyproject.toml", "[project]\nname = 'a'\nrequires-python = '>=3.13'\ndependencies = ['jax==0.4.23']", "3.10 jax 0.4.23"},
		{"m4", "", "train.py", kerasOnJAX, "3.12 keras-jax 0.12.1"},
		{"m4", "", "train.py", kerasOnJAX + "import tensorflow", "3.12 tensorflow-metal 2.18.1 jax 0.12.1"},
	} {
		translation := translated(t, c.on, c.stack, c.file, c.content)
		got := pyenv.MinorVersion(translation.Target.Python)
		for _, f := range translation.Frameworks {
			got += fmt.Sprintf(" %s %s", f.Choice.ID, f.Version.Version)
		}
		if got != c.want {
			t.Errorf("%q on %s gave %s, want %s", c.content, c.on, got, c.want)
		}
	}
}
