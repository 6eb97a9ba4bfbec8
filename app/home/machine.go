package home

import (
	"context"

	"metalready/app/job"
	"metalready/probes/machine"
	"metalready/probes/model/report"
)

// AwaitMachine waits in a way that can be seen and cancelled until this machine is known, which
// takes seconds on a Mac. With a recorded machine in from, there is nothing to wait for.
func (h *Home) AwaitMachine(ctx context.Context, from string) (err error) {
	if from == "" {
		_, err = h.MachineFrom(ctx, "")
	}
	return err
}

// MachineFrom describes the machine recorded in a folder, or this one if from is "".
func (h *Home) MachineFrom(ctx context.Context, from string) (machine.Machine, error) {
	if from == "" {
		return job.Await(ctx, "looking at this machine", h.Machine)
	}
	recording, err := LoadRecording(from)
	if err != nil {
		return machine.Machine{}, err
	}
	return recording.Describe(), nil
}

// LoadRecording reads the machine that is recorded in a folder.
func LoadRecording(folder string) (machine.Recording, error) {
	recording, err := machine.Load(folder)
	if err != nil {
		return recording, report.BadRequest("The recording cannot be read: "+err.Error(),
			"Give a folder of probe output, such as the machine folder of a diagnostic bundle.")
	}
	return recording, nil
}
