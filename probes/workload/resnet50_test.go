package workload

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"metalready/probes/base/child"
	"metalready/probes/base/progress"
	"metalready/probes/model/report"
)

func outcomeOf(lines ...string) *outcome {
	o := newOutcome(progress.Discard)
	for _, line := range lines {
		o.record([]byte(line))
	}
	return o
}

func onGPU(t *testing.T, framework string) Subject {
	t.Helper()
	loaded, err := LoadFramework(framework)
	if err != nil {
		t.Fatal(err)
	}
	return Subject{Framework: loaded, Device: report.GPU}
}

func trained(device string, changed bool, losses ...string) *outcome {
	lines := []string{`{"event":"device","device":"` + device + `"}`, `{"event":"doing","text":"training step 4 of 4"}`}
	for _, loss := range losses {
		lines = append(lines, `{"event":"step","steps":4,"images":64,"seconds":0.5,"loss":`+loss+`}`)
	}
	o := outcomeOf(append(lines, fmt.Sprintf(`{"event":"weights","changed":%v}`, changed))...)
	o.done = true
	return o
}

func TestOnlyRealTrainingPasses(t *testing.T) {
	good := []string{"7.2", "1", "0.1", "0.1"}
	if result := onGPU(t, "tensorflow").judgeTraining(trained("GPU", true, good...), quickLoss); result.Check.Status != report.Passed || result.Check.ImagesPerSecond != 128 {
		t.Errorf("good training gave %+v", result)
	}
	crashed, hung, silent, dropped := trained("GPU", true, good...), trained("GPU", true), trained("GPU", true, good...), trained("GPU", true, good...)
	crashed.failure, hung.failure, silent.done = &child.Error{Signal: syscall.SIGABRT}, errHung, false
	dropped.notePrinted("Error: command buffer exited with error status.")
	for want, o := range map[string]*outcome{
		"gpu-not-used: The work ran on the CPU":              trained("CPU", true, good...),
		"device-unknown":                                     trained("", true, good...),
		"weights-unchanged":                                  trained("GPU", false, good...),
		"loss-not-finite":                                    trained("GPU", true, "7", "null", "0.1", "0.1"),
		"silent-loss-diverges":                               trained("GPU", true, "7", "0.1", "4.4", "4.5"),
		"training-incomplete":                                trained("GPU", true, "0.1"),
		"python-crashed: Python was ended by signal SIGABRT": crashed,
		"python-hung: Python hung while training step 4":     hung,
		"python-error: Python stopped early":                 silent,
		"command-buffer-error":                               dropped,
	} {
		result := onGPU(t, "tensorflow").judgeTraining(o, quickLoss)
		if result.Check.Status != report.Failed || !strings.HasPrefix(result.Findings[0].ID+": "+result.Findings[0].Title, want) {
			t.Errorf("want %s, got %+v", want, result)
		}
	}
}
