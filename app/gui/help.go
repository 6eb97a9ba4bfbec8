package gui

import (
	"bytes"
	"cmp"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"metalready/docs"
)

const helpTitle = "MetalReady Help"

// manual shows the pages of docs in a window of its own, so that one can follow them in the other.
// Fyne's own Markdown has no tables, of which they are mostly made.
type manual struct {
	window fyne.Window
	trail  []string // the links that were followed, the present one last

	name    string // of the present page
	source  []byte
	anchors map[string]fyne.CanvasObject
}

func (u *ui) showGuide() {
	for _, window := range u.app.Driver().AllWindows() {
		if window.Title() == helpTitle {
			window.RequestFocus()
			return
		}
	}
	m := &manual{window: u.app.NewWindow(helpTitle)}
	m.window.Resize(fyne.NewSize(780, 640))
	m.follow(docs.Guide)
	m.window.Show()
}

// follow goes to a link such as run.md#the-report.
func (m *manual) follow(link string) {
	name, anchor, _ := strings.Cut(link, "#")
	m.name = cmp.Or(name, m.name)
	m.trail = append(m.trail, m.name+"#"+anchor)
	body := container.NewVScroll(inset(m.read(), 8, 16))
	back := widget.NewButtonWithIcon("Back", theme.NavigateBackIcon(), m.goBack)
	if len(m.trail) == 1 {
		back.Disable()
	}
	m.window.SetContent(container.NewBorder(container.NewHBox(back), nil, nil, nil, body))
	m.window.Content().Refresh() // wrapped text knows its height only once it has a width
	if target := m.anchors[anchor]; target != nil {
		body.ScrollToOffset(fyne.NewPos(0, target.Position().Y))
	}
}

func (m *manual) read() fyne.CanvasObject {
	m.source, _ = docs.Pages.ReadFile(m.name) // only links to pages that are there can be tapped
	m.anchors = map[string]fyne.CanvasObject{}
	markdown := goldmark.New(goldmark.WithExtensions(extension.Table), goldmark.WithParserOptions(parser.WithAutoHeadingID()))
	return m.blocks(markdown.Parser().Parse(text.NewReader(m.source)))
}

func (m *manual) goBack() {
	before := len(m.trail) - 2
	link := m.trail[before]
	m.trail = m.trail[:before]
	m.follow(link)
}

func (m *manual) blocks(parent ast.Node) *fyne.Container {
	blocks := container.NewVBox()
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		blocks.Objects = append(blocks.Objects, m.block(node))
	}
	return blocks
}

func (m *manual) block(node ast.Node) fyne.CanvasObject {
	switch node := node.(type) {
	case *ast.Heading:
		style := widget.RichTextStyleStrong
		style.SizeName = map[int]fyne.ThemeSizeName{1: theme.SizeNameHeadingText, 2: theme.SizeNameSubHeadingText}[node.Level]
		title := m.prose(node, style)
		id, _ := node.AttributeString("id")
		m.anchors[string(id.([]byte))] = title
		return title
	case *ast.FencedCodeBlock, *ast.CodeBlock:
		return card(code(string(bytes.TrimSpace(node.Lines().Value(m.source)))))
	case *ast.Paragraph, *ast.TextBlock, *tables.TableCell:
		if node.Parent().Kind() == tables.KindTableHeader {
			return m.prose(node, widget.RichTextStyleStrong)
		}
		return m.prose(node, widget.RichTextStyleInline)
	case *ast.ListItem:
		return container.NewBorder(nil, nil, unwrapped(muted("•")), nil, m.blocks(node))
	case *tables.Table:
		return card(m.blocks(node))
	case *tables.TableHeader:
		return container.NewGridWithRows(1, m.blocks(node).Objects...)
	case *tables.TableRow:
		return container.NewBorder(widget.NewSeparator(), nil, nil, nil, container.NewGridWithRows(1, m.blocks(node).Objects...))
	}
	return m.blocks(node)
}

func (m *manual) prose(node ast.Node, style widget.RichTextStyle) fyne.CanvasObject {
	return &widget.RichText{Segments: m.segments(node, style), Wrapping: fyne.TextWrapWord, Scroll: container.ScrollNone}
}

func (m *manual) segments(parent ast.Node, style widget.RichTextStyle) (segments []widget.RichTextSegment) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Text:
			words := node.Value(m.source)
			if !node.IsRaw() {
				words = util.UnescapePunctuations(words)
			}
			segment := &widget.TextSegment{Text: string(words), Style: style}
			if node.SoftLineBreak() {
				segment.Text += " "
			}
			segments = append(segments, segment)
		case *ast.CodeSpan:
			segments = append(segments, m.segments(node, widget.RichTextStyleCodeInline)...)
		case *ast.Emphasis:
			segments = append(segments, m.segments(node, widget.RichTextStyleStrong)...)
		case *ast.Link:
			segments = append(segments, m.link(string(node.Destination), m.segments(node, style))...)
		}
	}
	return segments
}

// link leaves the words as they are, unless they lead to a page of the manual.
func (m *manual) link(to string, words []widget.RichTextSegment) []widget.RichTextSegment {
	name, _, _ := strings.Cut(to, "#")
	if _, err := docs.Pages.Open(cmp.Or(name, m.name)); err != nil {
		return words
	}
	link := &widget.HyperlinkSegment{OnTapped: func() { m.follow(to) }}
	for _, segment := range words {
		link.Text += segment.Textual()
	}
	return []widget.RichTextSegment{link}
}
