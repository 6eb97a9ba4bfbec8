package gui

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"

	"metalready/app/engine"
	"metalready/probes/base/progress"
	"metalready/probes/model/report"
)

func giving(change *engine.Change) planning {
	return func(context.Context, engine.Choices) (*engine.Change, error) { return change, nil }
}

func asking(plan *report.Plan) *engine.Change {
	return &engine.Change{Ask: true, Report: report.Propose(plan, nil)}
}

// settle runs the loop until no goroutine of the window's is left.
func (d *driver) settle() {
	d.t.Helper()
	ended := false
	go func() {
		d.running.Wait()
		d.post(func() { ended = true })
	}()
	d.until("the end of its goroutines", func() bool { return ended })
}

func TestLeavingAPlanEndsItsChange(t *testing.T) {
	for name, leave := range map[string]func(*driver){
		"Back":     func(d *driver) { d.tap("Back") },
		"Escape":   func(d *driver) { d.key(fyne.KeyEscape) },
		"the menu": func(d *driver) { d.showExplain() },
		"quitting": func(d *driver) { d.stopAndWait() },
		"planning again": func(d *driver) {
			d.planSetup(engine.SetupOptions{Stack: "tensorflow", Name: "../x"})
			d.see("cannot be an environment's name")
		},
		"Escape straight after Install": func(d *driver) {
			d.tap("Install")
			d.key(fyne.KeyEscape)
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDriver(t, scripted(func(context.Context, progress.Sink) (*report.Report, error) {
				t.Error("it was applied")
				return trained(""), nil
			}))
			d.planSetup(engine.SetupOptions{Stack: "tensorflow"})
			d.see("to download")
			leave(d)
			d.settle()
			if len(d.tasks) > 0 || strings.Contains(d.text(), "Cancelled") {
				t.Errorf("the change went on to:\n%s", d.text())
			}
		})
	}
}

func TestWhatAsksNothingIsStillCarriedOut(t *testing.T) {
	d := newDriver(t, scripted(func(context.Context, progress.Sink) (*report.Report, error) { return trained("It trains."), nil }))
	d.drive(flow{verb: "Install"}, func(ctx context.Context, _ engine.Choices) (*engine.Change, error) {
		change, err := d.engine.PlanSetup(ctx, engine.SetupOptions{})
		if err == nil {
			change.Ask = false
		}
		return change, err
	})
	d.see("Pass\nIt trains.")
}

func TestTheChangeAfterAFirstIsAskedAboutAndCanBeLeft(t *testing.T) {
	d := newDriver(t, scripted(func(context.Context, progress.Sink) (*report.Report, error) { return report.New(report.Pass, ""), nil }))
	d.drive(flow{verb: "Install"}, func(ctx context.Context, _ engine.Choices) (*engine.Change, error) {
		change, err := d.engine.PlanSetup(ctx, engine.SetupOptions{})
		if err == nil {
			change.Then = func(context.Context) (*engine.Change, error) { return asking(&report.Plan{Title: "The second"}), nil }
		}
		return change, err
	})
	d.tap("Install")
	d.see("The second")
	d.key(fyne.KeyEscape)
	d.settle()
	if strings.Contains(d.text(), "The second") || strings.Contains(d.text(), "Cancelled") {
		t.Error(d.text())
	}
}

// privateProject plans as the engine does for a project with an index of its own, and an import that is only guessed.
func privateProject(indexIsDown bool) planning {
	const host = "index.test"
	return func(_ context.Context, choices engine.Choices) (*engine.Change, error) {
		title := fmt.Sprintf("Mine for %v, with %v", choices.MyIndexFor, choices.Guesses)
		line := report.Requirement{Line: "import wombat", Name: "wombat", Guess: !slices.Contains(choices.Guesses, "wombat")}
		plan := asking(&report.Plan{Title: title, Requirements: []report.Requirement{line}})
		if slices.Contains(choices.MyIndexFor, host) {
			return plan, nil
		}
		consent := asking(&report.Plan{Title: "Ask first", Steps: []string{"Contact " + host}})
		consent.Report.Next = []report.Action{report.MyIndexAction(host)}
		consent.Then = func(context.Context) (*engine.Change, error) {
			if indexIsDown {
				problem := report.NewProblem(report.ProjectIndexUnavailable, "It is down", "", "")
				problem.Cures = consent.Report.Next
				return nil, problem
			}
			return plan, nil
		}
		return consent, nil
	}
}

const useMyIndex = "Use My Own Index in Place of index.test"

func TestAGuessIsInstalledOnlyWhileItIsTicked(t *testing.T) {
	d := newDriver(t, nil)
	d.drive(flowOf(report.ActionSync), privateProject(false))
	d.tap("Contact") // once, however often it is planned
	d.see("Mine for [], with []")
	if d.tick("Install wombat") {
		t.Error("a guess is ticked at first")
	}
	d.see("Mine for [], with [wombat]")
	if !d.tick("Install wombat") {
		t.Error("the tick was lost")
	}
	d.see("Mine for [], with []")
}

func TestAGuessCanBeTickedWhereThereIsNothingElseToDo(t *testing.T) {
	d := newDriver(t, nil)
	d.drive(flowOf(report.ActionSync), func(_ context.Context, choices engine.Choices) (*engine.Change, error) {
		if choices.Guesses != nil {
			return asking(&report.Plan{Title: "Add " + choices.Guesses[0]}), nil
		}
		result := report.New(report.Warn, "It is as its project asks.")
		result.Plan = &report.Plan{Requirements: []report.Requirement{{Name: "wombat", Guess: true}}}
		return &engine.Change{Report: result}, nil
	})
	d.tick("Install wombat")
	d.see("Add wombat")
}

func TestMyOwnIndexIsOfferedBeforeContactAndAfterAFailure(t *testing.T) {
	d := newDriver(t, nil)
	for _, f := range []flow{flowOf(report.ActionAdd), otherMac{ui: d.ui}.flow()} {
		d.drive(f, privateProject(true))
		d.tap(useMyIndex)
		d.see("Mine for [index.test]")

		d.drive(f, privateProject(true))
		d.tap("Contact")
		d.see("It is down")
		d.tap(useMyIndex)
		d.see("Mine for [index.test]")
	}
}

func TestTheWindowPerformsEveryAction(t *testing.T) {
	d := newDriver(t, nil)
	for id, row := range report.Actions {
		action := report.Offer(id, "absent")
		if d.perform(action, "absent", flow{takesIndex: true}) == nil {
			t.Errorf("%s has no button", id)
		}
		_, err := d.engine.PlanAction(t.Context(), action, "absent", engine.Choices{})
		if isChange := row.Verb != ""; isChange == errors.Is(err, engine.ErrNoSuchChange) {
			t.Errorf("%s has the verb %q, and planning it gave: %v", id, row.Verb, err)
		}
	}
}
