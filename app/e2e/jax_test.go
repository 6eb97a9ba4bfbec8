//go:build long

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"metalready/installer/tree"
	"metalready/probes/model/report"
)

const flaxTraining = `
import numpy as np
import optax
from flax import nnx

points = np.random.default_rng(0).normal(size=(256, 8)).astype("float32")
labels = (points[:, 0] > 0).astype("int32")
model = nnx.Linear(8, 2, rngs=nnx.Rngs(0))
optimizer = nnx.Optimizer(model, optax.adam(0.1), wrt=nnx.Param)

@nnx.jit
def step(model, optimizer):
    def loss(model):
        return optax.softmax_cross_entropy_with_integer_labels(model(points), labels).mean()
    value, gradients = nnx.value_and_grad(loss)(model)
    optimizer.update(model, gradients)
    return value

losses = [float(step(model, optimizer)) for _ in range(40)]
assert losses[-1] < losses[0] / 3, losses
`

const kerasOnJAXTraining = `
import os
os.environ["KERAS_BACKEND"] = "jax"
import keras
import numpy as np

model = keras.Sequential([keras.layers.Dense(1)])
model.compile("sgd", "mse")
model.fit(np.ones((8, 2)), np.ones(8), verbose=0)
`

// Faults for inject. The small model saves the time that ResNet50 takes to compile.
const (
	jaxSmallModel = `lambda: setattr((m := __import__("check_resnet50")), "resnet50", lambda job: m.Trainer(
		lambda weights, x: m.dense(weights, x.reshape(len(x), -1) / 128 - 1), m.dense_weights(3072, 100)))`
	jaxNeverLearns = `lambda: setattr(__import__("check_resnet50"), "LEARNING_RATE", 0.0)`
	jaxKeysRepeat  = `lambda: setattr(sys.modules["jax.random"], "fold_in", lambda key, turn: key)`
)

// tooLarge is a fault that adds a fifth to a function's result. It must come before its users are imported.
func tooLarge(module, function string) string {
	return fmt.Sprintf(`lambda: setattr((m := importlib.import_module(%q)), %q,
		(lambda real: lambda *a, **k: real(*a, **k) * 1.2)(m.%[2]s))`, module, function)
}

// jaxProject sets up a project of one script, which must train under `run`.
func jaxProject(t *testing.T, name, script, stack string) installed {
	u := newUser(t)
	u.write(t, name+"/train.py", script)
	setup := u.run(t, 0, "setup", "--yes", "--no-check", "--project", name)
	t.Cleanup(func() { _ = tree.Remove(u.home) })
	if setup.Env.Stack != stack {
		t.Fatalf("it got the stack %s", setup.Env.Stack)
	}
	i := u.installed(setup, "3.12")
	result, _ := i.watch(t, 0, "-m "+name+".train")
	if result.Summary != "Trained on the CPU." || result.Run.Frameworks[0].Name != "JAX" {
		t.Errorf("%s %+v", result.Summary, result.Run)
	}
	return i
}

func TestJAX(t *testing.T) {
	i := jaxProject(t, "with_flax", flaxTraining, "jax")
	summary := i.run(t, 0, "check").Summary
	if !strings.HasPrefix(summary, "JAX trains on the CPU") {
		t.Error(summary)
	}
	i.inject(t, strings.Join([]string{
		tooLarge("jax.nn", "relu"), tooLarge("jax.numpy", "matmul"), tooLarge("jax.lax", "conv_general_dilated"),
		tooLarge("jax.lax", "rsqrt"), tooLarge("jax.nn", "log_softmax"), tooLarge("jax.numpy", "sqrt"),
		tooLarge("jax.numpy", "tanh"), tooLarge("jax.numpy", "sort"), jaxKeysRepeat, jaxSmallModel, jaxNeverLearns,
	}, ", "))
	found := findingIDs(i.run(t, 1, "check").Findings)
	for _, id := range []string{
		report.WeightsUnchanged, "silent-relu", "silent-matmul", "silent-convolution", "silent-batch-norm", "silent-softmax-loss",
		"silent-adam", "silent-rnn-attention-dropout", "silent-sort", "silent-random-repeats",
	} {
		if !slices.Contains(found, id) {
			t.Errorf("%s is not among %q", id, found)
		}
	}
}

func TestJAXMatrixSlowly(t *testing.T) {
	skipUnlessSlow(t)
	u := newUser(t)
	i := u.installed(u.run(t, 0, "setup", "--yes", "--no-check", "--stack", "jax"), "3.12")
	i.inject(t, jaxSmallModel)
	if got := statuses(i.run(t, 0, "check", "--all")); strings.Count(got, "=pass") != 11 {
		t.Errorf("got %s", got)
	}
	i.requireTheCPUIsOffered(t)
	i.inject(t, strings.Join([]string{tooLarge("backend", "get"), jaxKeysRepeat, jaxSmallModel}, ", "))
	result := i.run(t, 1, "check", "--all")
	for _, row := range []string{"scatter", "control-flow", "random", "attention", "masked-attention", "float64", "bfloat16", "cpu-fallback"} {
		check := checkNamed(t, result, row)
		if check.Status == report.Passed || len(check.Measurements) == 0 {
			t.Errorf("%s did not measure the wrong numbers: %+v", row, check)
		}
	}
}

func TestKerasOnJAXSlowly(t *testing.T) {
	skipUnlessSlow(t)
	i := jaxProject(t, "with_keras", kerasOnJAXTraining, "keras-jax")
	i.inject(t, kerasSmallModel)
	i.run(t, 0, "check")
	i.inject(t, kerasSmallModel+", "+kerasMatmulIsOff)
	if ids := findingIDs(i.run(t, 1, "check").Findings); !slices.Equal(ids, []string{"silent-matmul"}) {
		t.Errorf("found %q", ids)
	}
}
