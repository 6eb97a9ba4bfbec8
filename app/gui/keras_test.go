package gui

import (
	"context"
	"testing"

	"metalready/probes/base/progress"
	"metalready/probes/model/report"
)

func TestEveryStackThatIsOfferedHasAButton(t *testing.T) {
	d := newDriver(t, scripted(func(context.Context, progress.Sink) (*report.Report, error) {
		result := report.New(report.Fail, "The work ran on the CPU")
		result.Findings = []report.Finding{report.Broken("gpu-not-used", "No GPU", "0 of 160 operations", "Use the CPU.")}
		result.Next = []report.Action{{ID: report.ActionCheckCPU, Label: "Check on the CPU"}}
		for _, id := range []string{"tensorflow-cpu", "keras-pytorch", "keras-mlx"} {
			result.Next = append(result.Next, report.Action{ID: report.ActionSetup, Label: "Set up " + id, Stack: id, Why: "It suits " + id})
		}
		return result, nil
	}))
	d.install()
	d.see("Other ways to train")
	d.see("Set up keras-mlx")
	d.see("It suits keras-mlx")
	d.tap("Set up keras-pytorch")
	d.see("Keras on PyTorch")
	d.see("to download")
}
