package gui

import (
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/test"
)

// consoleDriver has a window with only a console, and plays the program too.
type consoleDriver struct {
	*driver
	console *console
	sent    []string
}

func newConsoleDriver(t *testing.T) *consoleDriver {
	d := &consoleDriver{driver: newDriver(t, nil)}
	d.console = newConsole(d.ui)
	d.console.onInput = func(text string) { d.sent = append(d.sent, text) }
	d.window.SetContent(container.NewBorder(d.console.losses, nil, nil, nil, d.console.content))
	d.window.Resize(fyne.NewSize(900, 500))
	d.print("")
	return d
}

func (d *consoleDriver) print(output string) {
	fmt.Fprint(d.console, output)
	d.console.redraw()
}

func (d *consoleDriver) printLines(from, to int) {
	for number := from; number < to; number++ {
		fmt.Fprintf(d.console, "line %d\r\n", number)
	}
	d.console.redraw()
}

func (d *consoleDriver) inSight(text string) bool {
	for _, row := range d.console.view.rows {
		if row.Text == text {
			return true
		}
	}
	return false
}

// at is the left edge of a cell in sight.
func (d *consoleDriver) at(row, column int) fyne.PointEvent {
	cell := d.console.view.grid().cell
	return fyne.PointEvent{Position: fyne.NewPos(float32(column)*cell.Width, (float32(row)+0.5)*cell.Height)}
}

func (d *consoleDriver) drag(from, to fyne.PointEvent) {
	view := d.console.view
	view.MouseDown(&desktop.MouseEvent{PointEvent: from, Button: desktop.MouseButtonPrimary})
	view.Dragged(&fyne.DragEvent{PointEvent: to})
	view.DragEnd()
}

func (d *consoleDriver) wantCopied(want string) {
	d.t.Helper()
	d.window.Canvas().Focused().(fyne.Shortcutable).TypedShortcut(&fyne.ShortcutCopy{})
	got := d.app.Clipboard().Content()
	if got != want {
		d.t.Errorf("copied %q, want %q", got, want)
	}
}

func (d *consoleDriver) typeKeys(text string) {
	for _, r := range text {
		d.window.Canvas().Focused().TypedRune(r)
	}
}

func TestTheConsolesTextIsSelectedAndCopied(t *testing.T) {
	d := newConsoleDriver(t)
	const all = "训练 first\nsaved out/model.pt now"
	d.print(all)
	d.tap("Copy")
	if d.app.Clipboard().Content() != all {
		t.Errorf("with no selection it copied %q", d.app.Clipboard().Content())
	}
	d.drag(d.at(1, 5), d.at(0, 2))
	d.wantCopied("练 first\nsaved")
	d.console.view.MouseDown(&desktop.MouseEvent{PointEvent: d.at(1, 9), Button: desktop.MouseButtonPrimary, Modifier: fyne.KeyModifierShift})
	d.wantCopied(" out")
	d.console.view.DoubleTapped(new(d.at(1, 12)))
	d.wantCopied("out/model.pt")
	d.console.view.TypedShortcut(&fyne.ShortcutSelectAll{})
	d.wantCopied(all)
}

func TestASelectionHoldsStillAsOutputGoesOn(t *testing.T) {
	d := newConsoleDriver(t)
	d.printLines(0, 3)
	d.drag(d.at(1, 0), d.at(1, 50))
	d.printLines(3, 200)
	d.wantCopied("line 1")
	if !d.inSight("line 1") {
		t.Error("the selection scrolled away")
	}
	d.tap("Go to End")
	d.printLines(200, 300)
	if !d.inSight("line 299") || d.console.view.toEnd.Visible() {
		t.Error("the console does not follow again")
	}
}

func TestTheConsoleFollowsOnlyFromItsEnd(t *testing.T) {
	d := newConsoleDriver(t)
	d.printLines(0, 200)
	d.window.Canvas().Focus(d.console.input.field)
	d.key(fyne.KeyPageUp)
	top := d.console.view.rows[0].Text
	d.printLines(200, 210)
	if d.inSight("line 199") || d.console.view.rows[0].Text != top {
		t.Errorf("after Page Up it went from %s to %s", top, d.console.view.rows[0].Text)
	}
	d.key(fyne.KeyPageDown)
	d.key(fyne.KeyPageDown)
	d.printLines(210, 300)
	if !d.inSight("line 299") {
		t.Error("Page Down to the end does not follow")
	}
	d.drag(d.at(1, 200), d.at(-1, 200))
	if !d.inSight("line 0") {
		t.Error("the scroll bar does not reach the start")
	}
}

func TestTheConsoleIsSearched(t *testing.T) {
	d := newConsoleDriver(t)
	for number := range 3 {
		d.print(fmt.Sprintf("Warning %d\n", number))
		d.printLines(0, 100)
	}
	want := func(count, row string) {
		t.Helper()
		if d.console.search.count.String() != count || !d.inSight(row) {
			t.Errorf("it says %q, want %q with %q in sight", d.console.search.count.String(), count, row)
		}
	}
	d.console.focusSearch()
	d.typeKeys("warning")
	want("3 of 3", "Warning 2")
	d.key(fyne.KeyReturn)
	want("1 of 3", "Warning 0")
	d.tap("Next")
	want("2 of 3", "Warning 1")
	d.print("WARNING 3\n")
	want("2 of 4", "Warning 1")
	d.tap("Previous")
	d.window.Canvas().Focus(d.console.search.field)
	d.key(fyne.KeyUp)
	want("4 of 4", "WARNING 3")
	d.typeKeys("z")
	want("Not found", "WARNING 3")

	d.key(fyne.KeyEscape)
	if d.console.search.steps.Visible() || d.window.Canvas().Focused() != d.console.view {
		t.Error("Escape did not end the search")
	}
	d.printLines(100, 200)
	if !d.inSight("line 199") {
		t.Error("after a search that ended at the end, the console does not follow")
	}
}

func TestWhatIsTypedGoesToTheProgram(t *testing.T) {
	d := newConsoleDriver(t)
	d.print("Name? ")
	d.typeKeys("wombat")
	d.key(fyne.KeyReturn)
	d.key(fyne.KeyReturn)
	d.window.Canvas().Focus(d.console.view)
	d.typeKeys("last")
	d.tap("End Input")
	d.tap("End Input")
	d.console.setEnded()
	d.console.view.TypedRune('x')
	d.console.view.TypedKey(&fyne.KeyEvent{Name: fyne.KeyReturn})
	if !slices.Equal(d.sent, []string{"wombat\n", "\n", "last\n\x04", "\x04"}) || d.console.input.content.Visible() {
		t.Errorf("it sent %q", d.sent)
	}
}

func TestALineTooLongForATerminalIsRefusedAndKept(t *testing.T) {
	d := newConsoleDriver(t)
	d.print("> ")
	long := strings.Repeat("é", longestInput/2+1)
	d.console.input.field.SetText(long)
	d.console.input.field.OnSubmitted(long)
	d.see("Give the program a file")
	if len(d.sent) > 0 || d.console.input.field.Text != long {
		t.Errorf("it sent %d lines", len(d.sent))
	}
}

func TestOnlyAPromptTakesTheKeysAndOnlyASecretIsCovered(t *testing.T) {
	d := newConsoleDriver(t)
	for _, c := range []struct {
		output         string
		prompt, secret bool
	}{
		{"Name? ", true, false},
		{"> ", true, false},
		{">>> ", true, false},
		{"(Pdb) ", true, false},
		{"Password: ", true, true},
		{"Enter your token (input will not be visible): ", true, true},
		{"OPENAI_API_KEY: ", true, true},
		{"\r50%\r   \rHF_TOKEN:", true, true},
		{"Add token as git credential? (Y/n) ", true, false},
		{"Max tokens: ", true, false},
		{"Loading the token", false, false},
		{"\r  0%|          | 0/9 [00:00<?, ?token/s]", false, false},
		{"\r12it [1:00:03,  3.2it/s, loss=0.5]", false, false},
	} {
		d.window.Canvas().Unfocus()
		d.print("\r\n" + c.output)
		field := d.console.input.field
		if (d.window.Canvas().Focused() == field) != c.prompt || field.Password != c.secret {
			t.Errorf("%q: focused on %T, covered: %t", c.output, d.window.Canvas().Focused(), field.Password)
		}
	}
}

func TestAPromptLeavesTheKeysToASearch(t *testing.T) {
	d := newConsoleDriver(t)
	d.console.focusSearch()
	d.print("Name? ")
	if d.window.Canvas().Focused() != d.console.search.field {
		t.Error("the prompt took the keys")
	}
}

func TestAHalfTypedPasswordStaysCovered(t *testing.T) {
	d := newConsoleDriver(t)
	d.print("Password: ")
	d.typeKeys("hunter2")
	d.print("a worker started\r\n")
	if !d.console.input.field.Password {
		t.Error("other output uncovered it")
	}
	d.key(fyne.KeyReturn)
	d.print("Name? ")
	d.console.input.field.Undo()
	if d.console.input.field.Password || d.console.input.field.Text != "" {
		t.Errorf("the field is still covered, or holds %q", d.console.input.field.Text)
	}
}

func (d *consoleDriver) chartsWords() []string {
	var words []string
	for _, object := range test.LaidOutObjects(d.console.losses) {
		text, isText := object.(*canvas.Text)
		if isText {
			words = append(words, text.Text)
		}
	}
	return words
}

func TestTheChartAppearsWithTheFirstLoss(t *testing.T) {
	d := newConsoleDriver(t)
	d.print("loading the loss function\n")
	if d.console.losses.Visible() {
		t.Fatal("there is a chart of nothing")
	}
	for _, c := range []struct {
		output string
		want   []string
	}{
		{"loss: nan\n", []string{"loss NaN"}},
		{"loss: 4.0\nloss: 2.0, val_loss: 3.0\n", []string{"loss 2", "val_loss 3", "2", "4"}},
		{"loss: 0.01\n", []string{"loss 0.01", "val_loss 3", "log scale", "0.01", "4"}},
	} {
		d.print(c.output)
		chart := d.console.losses
		if !chart.Visible() || d.console.content.Position().Y < chart.MinSize().Height || !slices.Equal(d.chartsWords(), c.want) {
			t.Errorf("%q: the chart, of %v, says %q", c.output, chart.Size(), d.chartsWords())
		}
	}
}

func TestTheConsolePaintsEachLetterInItsCell(t *testing.T) {
	d := newConsoleDriver(t)
	d.print("a 训 █")
	drawing, size := test.WidgetRenderer(d.console.view).(*consoleDrawing), d.console.view.Size()
	picture := drawing.paint(int(size.Width), int(size.Height)).(*image.RGBA)
	cell, paper := d.console.view.grid().cell, picture.RGBAAt(picture.Rect.Dx()-1, 0)
	var inked []int
	for x := range picture.Rect.Dx() {
		for y := range int(cell.Height) {
			if picture.RGBAAt(x, y) != paper {
				inked = append(inked, int(float32(x)/cell.Width))
			}
		}
	}
	foreign := drawing.Objects()[1].(*canvas.Text)
	if !slices.Equal(slices.Compact(inked), []int{0, 5}) || foreign.Text != "训" || foreign.Position().X != 2*cell.Width {
		t.Errorf("columns %v have ink, and %s is at %v", slices.Compact(inked), foreign.Text, foreign.Position())
	}
}

const asksASecret = `import getpass, sys
for loss in 2.5, 1.5:
    print(f"loss: {loss}")
print("it has", len(getpass.getpass()), "letters")
print("it read", sys.stdin.read().split())
`

func TestARealProgramGetsAPasswordAndTheEndOfItsInput(t *testing.T) {
	d := newDriver(t, nil)
	d.newPaper(map[string]string{"a.py": asksASecret})
	d.start()
	d.tap("Another Command…")
	d.enter(commandField, "a.py")
	var c *console
	d.until("a covered field", func() bool {
		field, isOne := d.window.Canvas().Focused().(*consoleField)
		if isOne {
			c = field.console
		}
		return isOne && field.Password
	})
	if !c.losses.Visible() {
		t.Error("the run's page has no chart")
	}
	test.Type(c.input.field, "hunter2")
	d.key(fyne.KeyReturn)
	d.see("it has 7 letters")
	test.Type(c.input.field, "one two")
	d.tap("End Input")
	d.see("it read ['one', 'two']")
	if strings.Contains(c.text(), "hunter2") {
		t.Errorf("the password is in the output:\n%s", c.text())
	}
}
