package gui

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// panel is a rectangle that follows the theme.
type panel struct {
	widget.BaseWidget
	color  fyne.ThemeColorName
	alpha  uint8
	radius float32
}

func newPanel(name fyne.ThemeColorName, alpha uint8, radius float32) *panel {
	p := &panel{color: name, alpha: alpha, radius: radius}
	p.ExtendBaseWidget(p)
	return p
}

func (p *panel) CreateRenderer() fyne.WidgetRenderer {
	rectangle := &canvas.Rectangle{CornerRadius: p.radius}
	r := &panelRenderer{widget.NewSimpleRenderer(rectangle), p, rectangle}
	r.Refresh()
	return r
}

type panelRenderer struct {
	fyne.WidgetRenderer
	panel     *panel
	rectangle *canvas.Rectangle
}

func (r *panelRenderer) Refresh() {
	fill := color.NRGBAModel.Convert(theme.Color(r.panel.color)).(color.NRGBA)
	fill.A = r.panel.alpha
	r.rectangle.FillColor = fill
	r.rectangle.Refresh()
}

func inset(content fyne.CanvasObject, vertical, horizontal float32) fyne.CanvasObject {
	return container.New(layout.NewCustomPaddedLayout(vertical, vertical, horizontal, horizontal), content)
}

// tight stacks labels, whose own padding is already more than enough.
func tight(objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(layout.NewCustomPaddedVBoxLayout(-8), objects...)
}

func column(objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(layout.NewCustomPaddedVBoxLayout(10), objects...)
}

func card(objects ...fyne.CanvasObject) fyne.CanvasObject {
	return container.NewStack(newPanel(colorCard, 0xff, 10), inset(container.NewVBox(objects...), 6, 8))
}

func tinted(name fyne.ThemeColorName, content fyne.CanvasObject) fyne.CanvasObject {
	return container.NewStack(newPanel(name, 0x24, 10), inset(content, 4, 8))
}

func sized(content fyne.CanvasObject, width, height float32) fyne.CanvasObject {
	strut := canvas.NewRectangle(color.Transparent)
	strut.SetMinSize(fyne.NewSize(width, height))
	return container.NewStack(strut, content)
}

func styled(text string, size fyne.ThemeSizeName, name fyne.ThemeColorName, bold bool) *widget.RichText {
	rich := widget.NewRichText(&widget.TextSegment{
		Text: text, Style: widget.RichTextStyle{SizeName: size, ColorName: name, TextStyle: fyne.TextStyle{Bold: bold}},
	})
	rich.Wrapping = fyne.TextWrapWord
	return rich
}

func setText(rich *widget.RichText, text string) {
	rich.Segments[0].(*widget.TextSegment).Text = text
	rich.Refresh()
}

func unwrapped(rich *widget.RichText) *widget.RichText {
	rich.Wrapping = fyne.TextWrapOff
	return rich
}

func paragraph(text string) *widget.RichText {
	return styled(text, theme.SizeNameText, theme.ColorNameForeground, false)
}

func strong(text string) *widget.RichText {
	return styled(text, theme.SizeNameText, theme.ColorNameForeground, true)
}

func heading(text string) *widget.RichText {
	return styled(text, theme.SizeNameHeadingText, theme.ColorNameForeground, true)
}

// clipped keeps text to one line, which ends in an ellipsis where it does not fit.
func clipped(rich *widget.RichText) *widget.RichText {
	unwrapped(rich).Truncation = fyne.TextTruncateEllipsis
	return rich
}

func muted(text string) *widget.RichText { return styled(text, theme.SizeNameText, colorMuted, false) }

func code(text string) *widget.Label {
	return &widget.Label{Text: text, TextStyle: fyne.TextStyle{Monospace: true}, SizeName: theme.SizeNameCaptionText, Wrapping: fyne.TextWrapBreak, Selectable: true}
}

// facts lays out label and value pairs, leaving out those with no value.
func facts(pairs ...[2]string) fyne.CanvasObject {
	rows := tight()
	for _, pair := range pairs {
		if pair[1] != "" {
			rows.Add(container.NewBorder(nil, nil, sized(unwrapped(muted(pair[0])), 96, 0), nil, paragraph(pair[1])))
		}
	}
	return rows
}

// look gives the colour and icon of a verdict or status.
func look(status string) (fyne.ThemeColorName, fyne.Resource) {
	name, icon := colorMuted, theme.InfoIcon()
	switch status {
	case "pass":
		name, icon = theme.ColorNameSuccess, theme.ConfirmIcon()
	case "warn", "limited":
		name, icon = theme.ColorNameWarning, theme.WarningIcon()
	case "fail", "error":
		name, icon = theme.ColorNameError, theme.ErrorIcon()
	}
	return name, theme.NewColoredResource(icon, name)
}

// marked puts a status's icon beside the first line of content.
func marked(status string, content fyne.CanvasObject) fyne.CanvasObject {
	_, icon := look(status)
	return container.NewBorder(nil, nil, container.NewVBox(inset(widget.NewIcon(icon), 5, 0)), nil, content)
}

func notice(status, text string) fyne.CanvasObject {
	name, _ := look(status)
	return tinted(name, marked(status, paragraph(inWindowWords(text))))
}

func primary(label string, action func()) *widget.Button {
	return &widget.Button{Text: label, OnTapped: action, Importance: widget.HighImportance}
}

func press(button *widget.Button) {
	if button != nil && !button.Disabled() {
		button.OnTapped()
	}
}

// disclosure hides content behind a button, and builds it only when first opened.
func disclosure(label string, build func() fyne.CanvasObject) fyne.CanvasObject {
	box := container.NewVBox()
	toggle := &widget.Button{Text: label, Icon: theme.MenuExpandIcon(), Importance: widget.LowImportance}
	toggle.OnTapped = func() {
		if len(box.Objects) > 1 {
			box.Objects = box.Objects[:1]
			toggle.SetIcon(theme.MenuExpandIcon())
		} else {
			box.Objects = append(box.Objects, build())
			toggle.SetIcon(theme.MenuDropDownIcon())
		}
		box.Refresh()
		if canvas := fyne.CurrentApp().Driver().CanvasForObject(toggle); canvas != nil {
			canvas.Content().Refresh() // its parents must make room
		}
	}
	box.Add(container.NewHBox(toggle))
	return box
}

// copyable shows text beside a button that copies it.
func (u *ui) copyable(text string) fyne.CanvasObject {
	button := widget.NewButtonWithIcon("Copy", theme.ContentCopyIcon(), func() { u.app.Clipboard().SetContent(text) })
	return container.NewBorder(nil, nil, nil, container.NewVBox(button), code(text))
}

// menuButton drops a menu down.
func (u *ui) menuButton(label string, items func() []*fyne.MenuItem) *widget.Button {
	button := &widget.Button{Text: label, Icon: theme.MenuDropDownIcon(), IconPlacement: widget.ButtonIconTrailingText}
	button.OnTapped = func() {
		widget.ShowPopUpMenuAtRelativePosition(fyne.NewMenu("", items()...), u.window.Canvas(), fyne.NewPos(0, button.Size().Height), button)
	}
	return button
}

// field is an entry that leaves Escape and the paging keys to the page.
type field struct {
	widget.Entry
	toPage func(*fyne.KeyEvent)
}

func (u *ui) newField(text, placeholder string) *field {
	f := &field{toPage: u.typedKey}
	f.Text, f.PlaceHolder = text, placeholder
	f.ExtendBaseWidget(f)
	return f
}

func (f *field) TypedKey(key *fyne.KeyEvent) {
	switch key.Name {
	case fyne.KeyEscape, fyne.KeyPageUp, fyne.KeyPageDown:
		f.toPage(key)
	default:
		f.Entry.TypedKey(key)
	}
}

// offer is a choice with its explanation.
func offer(button *widget.Button, about string) fyne.CanvasObject {
	return container.NewBorder(nil, nil, nil, container.NewCenter(sized(button, 170, 0)), muted(about))
}
