package translate

import (
	"cmp"
	"slices"

	"metalready/probes/model/report"
	"metalready/probes/pycode"
	"metalready/probes/workload"
)

// judgeAge says so where the project's own generation of TensorFlow or Keras cannot be had.
func (t *Translation) judgeAge() {
	main, code := t.Frameworks[0], t.in.Project.Code
	fix := "Start it with `metalready run --tf1`, which runs it on the compat.v1 of TensorFlow " + main.Version.Version + "."
	if main.Release.Keras == 3 {
		fix += " With this Keras 3, tf.layers and tf.nn.rnn_cell are missing: ask for a TensorFlow before 2.16."
	}
	switch {
	case main.Release.Keras == 0:
	case t.onlyBefore("tensorflow", "2.0.0a0") || code.TensorFlow1 != "":
		t.cannotWork(report.NeedsTensorFlow1, "This project was written for TensorFlow 1, and runs here only with --tf1",
			cmp.Or(code.TensorFlow1, "it asks for tensorflow"+t.wants("tensorflow"))+"; TensorFlow 1 has no build for Apple silicon, for a Mac's GPU or for a Python after 3.7",
			fix)
	case main.Release.Keras == 3 && (t.keras() == 2 || code.Keras2 != "") && !t.bringsKeras2():
		t.cannotWork(report.NeedsKeras2, "This project seems to be written for Keras 2, and gets Keras 3", cmp.Or(code.Keras2, "it asks for versions of that time"),
			"Add tf-keras, and set TF_USE_LEGACY_KERAS=1. Or ask for a TensorFlow before 2.16.")
	}
}

// Pitfalls points at the lines of the project's code that will not work with what it gets.
func (t *Translation) Pitfalls() []report.Finding {
	host := pycode.Host{Machine: t.in.Machine}
	for _, f := range t.Frameworks {
		if host.Keras = cmp.Or(host.Keras, f.Release.Keras); f.Choice.Framework == "keras" {
			host.Keras = 3
		}
		if f.Choice.Device == report.GPU {
			host.OnGPU = append(host.OnGPU, f.ID)
		}
	}
	if t.bringsKeras2() {
		host.Keras = 2
	}
	return t.in.Project.Code.Pitfalls(host)
}

func (t *Translation) bringsKeras2() bool {
	return t.names(func(name string) bool { return name == "tf-keras" })
}

// dropOptionalFrameworks does without a second framework that the code imports only in some cases,
// as models do to convert a checkpoint. It would cost gigabytes, and hold the other packages to its limits.
func (t *Translation) dropOptionalFrameworks() {
	var needed []*workload.Framework
	for _, r := range t.rows {
		if r.role == ofFramework && !r.Optional {
			needed = append(needed, frameworkNaming(r.name))
		}
	}
	for _, r := range t.rows {
		isThere := t.in.Current != nil && t.in.Current.Version(r.name) != ""
		if r.role == ofFramework && len(needed) > 0 && !slices.Contains(needed, frameworkNaming(r.name)) && !isThere {
			r.settle(report.Dropped, "The code imports it only in some cases, beside its main framework. `metalready add %s` brings it.", r.name)
		}
	}
}
