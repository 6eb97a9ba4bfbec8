package gui

import (
	"testing"

	"metalready/probes/model/report"
)

func TestAnEnvironmentHasOneNextStep(t *testing.T) {
	passed, failed, stale := &report.LastCheck{Verdict: report.Pass}, &report.LastCheck{Verdict: report.Fail}, &report.LastCheck{Verdict: report.Pass, OutOfDate: "the system was updated"}
	broken := &report.Report{Verdict: report.Fail, Findings: []report.Finding{{Title: "Files are missing"}}, Next: []report.Action{{ID: report.ActionRepair}}}
	for _, c := range []struct {
		env          report.Env
		doctor       *report.Report
		status, next string
	}{
		{report.Env{Managed: true, LastCheck: passed}, nil, "pass", report.ActionRun},
		{report.Env{Managed: true, LastCheck: passed}, broken, "fail", report.ActionRepair},
		{report.Env{Managed: true, LastCheck: failed}, nil, "fail", report.ActionRepair},
		{report.Env{Managed: true, LastCheck: stale}, nil, "warn", report.ActionCheck},
		{report.Env{Managed: true, LastCheck: passed, Project: &report.Project{Changed: true}}, nil, "warn", report.ActionSync},
		{report.Env{Python: "3.12", Packages: []report.Package{{Name: "torch"}}}, nil, "note", report.ActionCheck},
		{report.Env{Python: "2.7"}, broken, "note", report.ActionNew},
	} {
		s := shelf{doctor: map[string]*report.Report{"": c.doctor}}
		if got := s.standingOf(c.env); got.status != c.status || got.next.ID != c.next {
			t.Errorf("%+v: got %+v", c.env, got)
		}
	}
}

func TestOursComeFirstAndBarePythonsLast(t *testing.T) {
	var s shelf
	s.set([]report.Env{{Name: "c", Python: "2.7"}, {Name: "b", Python: "3.9", Packages: []report.Package{{Name: "mlx"}}}, {Name: "a", Managed: true}})
	if got := s.envs[0].Name + s.envs[1].Name + s.envs[2].Name; got != "abc" {
		t.Error(got)
	}
}

func TestANewEnvironmentIsCurrentBeforeItIsListed(t *testing.T) {
	s := shelf{envs: []report.Env{{Path: "/old", Managed: true}}}
	s.choose(report.Env{Path: "/new", Managed: true})
	if got := s.current().Path; got != "/new" {
		t.Errorf("a menu item or a drop would act on %s", got)
	}
}
