package inspect

import (
	"metalready/app/home"
	"metalready/app/job"
	"metalready/probes/model/report"
)

// Detect reports on this machine, or on the one recorded in a folder.
func (e *Inspector) Detect(from string) (*report.Report, error) {
	result := report.NewListing()
	if from == "" {
		result.Machine = new(e.Machine())
		return result, nil
	}
	recording, err := home.LoadRecording(from)
	if err != nil {
		return nil, err
	}
	result.Machine = new(recording.Describe())
	for _, name := range recording.Unread() {
		result.Notes = append(result.Notes, name+" holds no fact that could be read. It may be empty or damaged.")
	}
	return result, nil
}

// Survey reports on a machine and on how each stack stands to it.
func (e *Inspector) Survey(from string) (*report.Report, error) {
	result, err := e.Detect(from)
	if err != nil {
		return nil, err
	}
	result.Stacks = e.Stacks.Survey(*result.Machine)
	if _, err := e.Stacks.Choose("", *result.Machine); err != nil {
		result.Verdict, result.Findings = report.Warn, job.Failure(err).Findings
	}
	return result, nil
}
