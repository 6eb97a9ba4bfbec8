package watch

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"metalready/probes/machine"
	"metalready/probes/model/report"
)

func judged(setting Setting, release string, more ...event) Account {
	events := []event{
		{Event: "framework", Framework: "pytorch", Version: release, GPU: "mps"},
		{Event: "work", Framework: "pytorch", Device: report.GPU, Trained: true},
	}
	return (&Observed{events: append(events, more...)}).Judge(setting)
}

func TestAWrongResultNamesItsFaultAndTheReleaseThatThisMacCanHave(t *testing.T) {
	wrong := event{Event: "wrong", Name: "conv2d", Reason: "result", Error: 0.25, File: "/p/train.py", Line: 7, Layer: "stem [Conv2d]"}
	for _, c := range []struct{ release, macOS, mendedBy, cause string }{
		{"2.6.0", "15.5", "2.14.0", "It may be a known fault."},
		{"2.6.0", "13.6", "", "It may be a known fault."},
		{"2.16.0", "15.5", "", "known from other releases or Macs"},
	} {
		mac := machine.Machine{OS: machine.MacOS, OSVersion: c.macOS, Arch: "arm64"}
		a := judged(Setting{Machine: mac}, c.release, event{Event: "fallback", Framework: "pytorch", Name: "sort"}, wrong)
		first := a.Findings[0]
		if first.Severity != report.Fail || first.Evidence != "conv2d (layer stem [Conv2d]; train.py, line 7): its result is off by 25%" {
			t.Errorf("%+v", first)
		}
		if a.MendedBy != c.mendedBy || !strings.Contains(first.Cause, c.cause) {
			t.Errorf("%+v: mended by %q; %s", c, a.MendedBy, first.Cause)
		}
	}
}

func TestWhatWasNotVerifiedIsSaid(t *testing.T) {
	tally := func(process, count int, reason string) event {
		return event{Event: "tally", Count: count, Reason: reason, pace: pace{Process: process}}
	}
	a := judged(Setting{}, "2.6.0",
		event{Event: "verified", Name: "mm"}, event{Event: "unverified", Name: "mm", Reason: "size"},
		event{Event: "unverified", Name: "linalg_qr", Reason: "ambiguous"},
		tally(1, 4, "time"), tally(1, 9, ""), tally(2, 3, ""),
		event{Event: "work", Framework: "mlx", Device: report.GPU})
	var names []string
	for _, one := range a.Run.NotVerified {
		names = append(names, one.Name)
	}
	if a.Run.Verified != 12 || !slices.Equal(names, []string{"linalg_qr", "MLX"}) || len(a.Findings) > 0 {
		t.Errorf("%+v", a)
	}
}

func TestTheSurestOriginOfANaNIsGiven(t *testing.T) {
	vague := event{Event: "nan", Step: 5, Reason: "weights"}
	if a := judged(Setting{}, "2.6.0", vague); !a.MayTraceNaN || a.Run.NaN.CPUAgrees != nil {
		t.Errorf("%+v", a)
	}
	a := judged(Setting{}, "2.6.0", vague, event{Event: "nan", Step: 5, Name: "log", Reason: "gpu-only", Line: 3})
	if a.MayTraceNaN || *a.Run.NaN.CPUAgrees || a.Run.NaN.Line != 3 || a.Findings[0].Severity != report.Fail {
		t.Errorf("%+v", a)
	}
}

func TestAWrongResultIsToldOnceWhileTheProgramRuns(t *testing.T) {
	folder := t.TempDir()
	line := `{"event":"wrong","name":"mm","reason":"nan"}` + "\n"
	if err := os.WriteFile(filepath.Join(folder, "events.jsonl"), []byte(line+line+`{"event":"wro`), 0o600); err != nil {
		t.Fatal(err)
	}
	running, end := context.WithCancel(t.Context())
	var told []string
	events := followEvents(running, folder, func(sentence string) {
		told = append(told, sentence)
		end() // only this ends the run
	})
	if len(events) != 1 || len(told) != 1 || !strings.Contains(told[0], "on mm: it gives NaN") {
		t.Errorf("%+v %v", events, told)
	}
}

func TestALostLossIsPlacedNoMoreExactlyThanItWasRead(t *testing.T) {
	for unread, want := range map[int]string{0: "at step 50", 9: "between steps 41 and 50"} {
		lost := event{Event: "nan", Step: 50, Unread: unread, Reason: "weights"}
		a := judged(Setting{}, "2.6.0", lost)
		if !strings.HasSuffix(a.finding(report.LossNotFinite).Title, want) || !strings.Contains(alertOf(lost), want) || a.Run.NaN.EarliestStep != 50-unread {
			t.Errorf("want %q, got %+v", want, a.Findings)
		}
	}
}
