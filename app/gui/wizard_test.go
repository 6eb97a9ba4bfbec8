package gui

import (
	"context"
	"fmt"
	"image/color"
	"math"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/theme"

	"metalready/app/engine"
	"metalready/app/inspect"
	"metalready/app/job"
	"metalready/probes/base/progress"
	"metalready/probes/model/report"
)

func TestWizardPassesByKeyboard(t *testing.T) {
	seen := make(chan bool, 2)
	defer close(seen)
	d := newDriver(t, scripted(func(_ context.Context, sink progress.Sink) (*report.Report, error) {
		sink(progress.Stage{ID: progress.StageDownload})
		sink(progress.Line("Downloading a wheel"))
		<-seen
		sink(progress.Stage{ID: progress.StageCheck, Title: "Train ResNet50"})
		sink(progress.Activity("building ResNet50"))
		<-seen
		sink(progress.Training{Step: 2, Steps: 12, Loss: 1.25, ImagesPerSecond: 731, Device: "CPU"})
		<-seen
		result := trained("It trains.")
		result.Env = &report.Env{Name: "x", Activate: "source activate x"}
		return result, nil
	}))
	d.start()
	d.see("Memory")
	d.key(fyne.KeyReturn)
	d.see("python 3.")
	d.key(fyne.KeyEscape)
	d.see("Memory")
	d.key(fyne.KeyReturn)
	d.see("to download")
	d.key(fyne.KeyReturn)
	d.see("Downloading a wheel")
	seen <- true
	d.see("Building ResNet50…")
	d.see("Time gone\n0:")
	seen <- true
	d.see("731")
	d.see("1.250")
	seen <- true
	d.see("Pass\nIt trains.")
	d.tap("Copy")
	if got := d.app.Clipboard().Content(); got != "source activate x" {
		t.Errorf("copied %q", got)
	}
}

func TestWizardFailsWithACauseAndAWayOut(t *testing.T) {
	d := newDriver(t, scripted(func(context.Context, progress.Sink) (*report.Report, error) {
		result := report.New(report.Fail, "The work ran on the CPU")
		result.Findings = []report.Finding{report.Broken("gpu-not-used", "No GPU", "0 of 160 operations", "Use the CPU stack.")}
		result.Next = []report.Action{{ID: report.ActionSetup, Label: "Use the CPU", Stack: "tensorflow-cpu"}}
		return result, nil
	}))
	d.install()
	d.see("Fail\nThe work ran on the CPU")
	d.see("0 of 160 operations")
	d.tap("Use the CPU")
	d.see("CPU only: this environment will not use a GPU.")
}

func untilCancelled(ctx context.Context, _ progress.Sink) (*report.Report, error) {
	<-ctx.Done()
	return job.Failure(ctx.Err()), ctx.Err()
}

func TestWizardCancels(t *testing.T) {
	d := newDriver(t, scripted(untilCancelled))
	d.install()
	d.see("Step 1 of")
	d.tap("Cancel")
	d.see("Cancelled\nNothing is left half-made")
	d.tap("Try Again")
	d.see("to download")
}

func TestQuittingStopsTheJobFirst(t *testing.T) {
	stopped, closed, begun := false, false, make(chan struct{})
	d := newDriver(t, scripted(func(ctx context.Context, sink progress.Sink) (*report.Report, error) {
		defer func() { stopped = true }()
		close(begun)
		return untilCancelled(ctx, sink)
	}))
	d.window.SetOnClosed(func() { closed = true })
	d.install()
	d.see("Step 1 of")
	<-begun
	d.quit()
	d.tap("Stop and Quit")
	for !closed {
		(<-d.queue)()
	}
	if !stopped {
		t.Error("the window closed while the job ran")
	}
}

func TestABadNameIsExplainedOnThePlan(t *testing.T) {
	d := newDriver(t, nil)
	d.planSetup(engine.SetupOptions{Stack: "tensorflow", Name: "../x"})
	d.see("cannot be an environment's name")
}

func logOf(t testing.TB, lines int) (*driver, *logView) {
	d := newDriver(t, nil)
	view, text := newLogView(d.ui), make([]string, lines)
	for i := range text {
		text[i] = fmt.Sprintf("Line %d of a log", i)
	}
	d.show(page{body: view.content})
	view.append(text...)
	return d, view
}

func TestAMillionLinesAreSearchedAndCopied(t *testing.T) {
	d, view := logOf(t, 1_000_000)
	d.see("Line 999999 of")
	if drawn := len(d.objects()); drawn > 1000 {
		t.Errorf("%d objects are laid out", drawn)
	}
	test.Type(view.search, "LINE 54321 ")
	view.append("other", "line 54321 again")
	d.tap("Copy")
	if got := d.app.Clipboard().Content(); got != "Line 54321 of a log\nline 54321 again\n" {
		t.Errorf("copied %q", got)
	}
}

func BenchmarkLogAppend(b *testing.B) {
	for _, lines := range []int{1000, 1_000_000} {
		b.Run(fmt.Sprint(lines), func(b *testing.B) {
			_, view := logOf(b, lines)
			for b.Loop() {
				view.append("one more")
			}
		})
	}
}

func TestTextIsLegibleInBothThemes(t *testing.T) {
	luminance := func(c color.Color) (sum float64) {
		r, g, b, _ := c.RGBA()
		for i, channel := range []uint32{r, g, b} {
			sum += []float64{0.2126, 0.7152, 0.0722}[i] * math.Pow((float64(channel)/0xffff+0.055)/1.055, 2.4)
		}
		return sum + 0.05
	}
	for _, appearance := range appearances[1:] {
		th := appTheme{theme.DefaultTheme(), appearance}
		for _, text := range []fyne.ThemeColorName{theme.ColorNameForeground, colorMuted, theme.ColorNameSuccess, theme.ColorNameWarning, theme.ColorNameError} {
			for _, ground := range []fyne.ThemeColorName{theme.ColorNameBackground, colorCard, colorSidebar} {
				a, b := luminance(th.Color(text, 0)), luminance(th.Color(ground, 0))
				if contrast := max(a, b) / min(a, b); contrast < 4.5 {
					t.Errorf("%s: %s on %s has contrast %.1f", appearance, text, ground, contrast)
				}
			}
		}
	}
}

// onTheCPU passes only there.
type onTheCPU struct{ scripted }

func (onTheCPU) Check(_ context.Context, options inspect.CheckOptions, _ progress.Sink) (*report.Report, error) {
	if options.Device == report.CPU {
		return trained("It trains in " + options.Env), nil
	}
	result := report.New(report.Fail, "Wrong numbers")
	result.Env, result.Next = &report.Env{Path: "/envs/torch"}, []report.Action{{ID: report.ActionCheckCPU, Label: "Check on the CPU"}}
	return result, nil
}

func TestAFailOnTheGPULeadsToTheCPU(t *testing.T) {
	d := newDriver(t, onTheCPU{})
	d.check(inspect.CheckOptions{})
	d.tap("Check on the CPU")
	d.see("Pass\nIt trains in /envs/torch")
}

func TestAChangeThatHasNoPlanShowsItsAnswer(t *testing.T) {
	d := newDriver(t, nil)
	refusal := &engine.Change{Report: report.New(report.Fail, "The same repair was already tried")}
	d.drive(flow{guided: true}, giving(refusal))
	d.see("Fail\nThe same repair")
}
