package watch

import (
	"io"
	"strings"
	"testing"

	"metalready/probes/model/report"
	"metalready/probes/procs"
)

func TestTheSentenceAndItsFindings(t *testing.T) {
	torch, withGPU := event{Event: "framework", Framework: "pytorch"}, event{Event: "framework", Framework: "pytorch", GPU: "mps"}
	work := func(device string, trained bool) event {
		return event{Event: "work", Framework: "pytorch", Device: device, Trained: trained}
	}
	fell := func(name, reason string) event {
		return event{Event: "fallback", Framework: "pytorch", Name: name, Reason: reason, Type: "float64"}
	}
	jaxOnCPU := []event{{Event: "framework", Framework: "jax"}, {Event: "work", Framework: "jax", Device: report.CPU, Trained: true}}
	for _, c := range []struct {
		setting       Setting
		swapped       int64
		events        []event
		sentence, ids string
	}{
		{events: []event{withGPU, work(report.CPU, false), work(report.GPU, true), fell("sort", "asked")}, sentence: "Trained on the GPU"},
		{events: []event{withGPU, work(report.GPU, true), fell("a", "no-kernel"), fell("b", "no-kernel")}, sentence: "Trained on the GPU, but a, b ran on the CPU: MPS has no kernel for them", ids: "ran-on-cpu:warn"},
		{events: []event{withGPU, work(report.GPU, false), fell("a", "type")}, sentence: "Computed on the GPU, but a ran on the CPU: MPS has no kernel for it in float64", ids: "ran-on-cpu:warn"},
		{events: []event{withGPU, work(report.GPU, false), work(report.CPU, true)}, sentence: "Trained on the CPU, although a GPU was there", ids: "gpu-not-used:warn"},
		{setting: Setting{Device: report.CPU, MacGPU: true}, events: []event{withGPU, work(report.CPU, true)}, sentence: "Trained on the CPU"},
		{setting: Setting{MacGPU: true}, events: []event{torch, work(report.CPU, true)}, sentence: "Trained on the CPU: PyTorch sees no GPU in this environment", ids: "mps-unavailable:warn"},
		{setting: Setting{Device: report.GPU}, events: []event{torch, work(report.CPU, true)}, sentence: "Trained on the CPU: PyTorch sees no GPU", ids: "gpu-not-used:fail"},
		{swapped: 1 << 30, events: []event{torch, work(report.CPU, true)}, sentence: "Trained on the CPU", ids: "swapping:warn"},
		{setting: Setting{MacGPU: true}, events: jaxOnCPU, sentence: "Trained on the CPU"},
		{setting: Setting{MacGPU: true, Installed: map[string]string{"jax-mps": "0.11.1"}}, events: jaxOnCPU, sentence: "Trained on the CPU: JAX sees no GPU in this environment", ids: "gpu-not-used:warn"},
		{swapped: 1 << 20, events: []event{withGPU}},
	} {
		a := (&Observed{events: c.events, Usage: procs.Usage{Swapped: c.swapped}}).Judge(c.setting)
		var ids []string
		for _, finding := range a.Findings {
			ids = append(ids, finding.ID+":"+string(finding.Severity))
		}
		if a.Sentence != c.sentence || strings.Join(ids, " ") != c.ids {
			t.Errorf("got %q with %v, want %q with %s", a.Sentence, ids, c.sentence, c.ids)
		}
	}
}

func TestAPythonThatNeverLoadedTheWatchIsNotTakenForAnIdleOne(t *testing.T) {
	if old := (&Observed{isPython: true}).Judge(Setting{}); !old.Unwatched || len(old.Notes) != 1 {
		t.Errorf("%+v", old)
	}
	if idle := (&Observed{events: []event{{Event: "start"}}}).Judge(Setting{}); idle.Unwatched || idle.Notes != nil {
		t.Errorf("%+v", idle)
	}
}

func TestOnlyTheEndOfTheErrorsIsKept(t *testing.T) {
	kept := &tail{to: io.Discard}
	for range 1000 {
		_, _ = kept.Write([]byte(strings.Repeat("x", 10_000)))
	}
	_, _ = kept.Write([]byte("the end"))
	if text := kept.String(); len(text) > 2*tailSize || len(text) < tailSize || !strings.HasSuffix(text, "the end") {
		t.Errorf("%d bytes are kept", len(text))
	}
}
