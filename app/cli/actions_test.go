package cli

import (
	"errors"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"metalready/probes/base/progress"
	"metalready/probes/model/report"
)

func TestTheTerminalPerformsEveryAction(t *testing.T) {
	examples := map[string]report.Action{
		report.ActionSetup:     report.Action{ID: report.ActionSetup, Stack: "mlx"}.In(""),
		report.ActionAdd:       report.Action{ID: report.ActionAdd, Packages: []string{"numpy>=2"}, Conda: true}.In("my env"),
		report.ActionCUDAAsMPS: report.Action{ID: report.ActionCUDAAsMPS}.In("my env", "-m", "train"),
		report.ActionTF1:       report.Action{ID: report.ActionTF1}.In("my env", "train.py"),
		report.ActionOnCPU:     report.Action{ID: report.ActionOnCPU, Operations: []string{"mm", "clamp"}}.In("my env", "train.py"),
		report.ActionTraceNaN:  report.Action{ID: report.ActionTraceNaN}.In("my env", "train.py"),
	}
	for id, row := range report.Actions {
		if id == report.ActionCommand || id == report.ActionCompiler || id == report.ActionMyIndex { // other programs' commands, and a flag
			continue
		}
		action, hasExample := examples[id]
		if !hasExample {
			action = report.Offer(id, "my env")
		}
		words, err := shellquote.Split(action.Command)
		if err != nil || len(words) < 2 || action.Label == "" {
			t.Errorf("%s is %+v", id, action)
			continue
		}
		command, rest, err := new(app).root().Find(words[1:])
		if err = errors.Join(err, command.ParseFlags(rest), command.ValidateArgs(command.Flags().Args())); err != nil {
			t.Errorf("%s: %v", action.Command, err)
		}
		has := func(flag string) bool { return command.Flags().Lookup(flag) != nil }
		if row.Verb != "" && (has("my-index-for") != row.TakesIndex || has("guess") != row.TakesGuesses) {
			t.Errorf("the window and `%s` offer different choices", action.Command)
		}
	}
}

func TestAChangeSaysPassOnlyAfterACheck(t *testing.T) {
	checked := report.New(report.Pass, "It trains.")
	checked.Checks = []report.Check{{Status: report.Passed}}
	for want, result := range map[string]*report.Report{
		"DONE It is installed.":        report.New(report.Pass, "It is installed."),
		"WARNING A line was left out.": report.New(report.Warn, "A line was left out."),
		"PASS It trains.":              checked,
	} {
		var out strings.Builder
		a := &app{Streams: Streams{Out: &out}, drove: true}
		if a.finish(result, nil); !strings.Contains(out.String(), want) || a.status != exitPass {
			t.Errorf("status %d, and %q", a.status, &out)
		}
	}
}

func TestTheMeterRestsBetweenTwoChanges(t *testing.T) {
	var out strings.Builder
	view := terminal{app: &app{meter: newMeter(&out, true)}}
	defer view.meter.stop()
	sink := view.Follow(nil)
	sink(progress.Stage{ID: progress.StageMiniforge, Title: "Install Miniforge"})
	sink(progress.Transfer{Done: 5, Total: 5})
	view.PlanNext()
	view.meter.tick()
	if !strings.HasSuffix(out.String(), "\r\x1b[K") {
		t.Errorf("the first change's line stays: %q", &out)
	}
}
