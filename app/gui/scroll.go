package gui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"
)

// walk visits what is visible in an object, each with the scrolling areas around it.
func walk(object fyne.CanvasObject, around []*container.Scroll, visit func(fyne.CanvasObject, []*container.Scroll)) {
	if object == nil || !object.Visible() {
		return
	}
	visit(object, around)
	switch object := object.(type) {
	case *fyne.Container:
		for _, child := range object.Objects {
			walk(child, around, visit)
		}
	case *container.Scroll:
		walk(object.Content, append(around, object), visit)
	case *container.AppTabs:
		walk(object.Selected().Content, around, visit)
	case *widget.PopUp:
		walk(object.Content, around, visit)
	case *widget.Form:
		for _, item := range object.Items {
			walk(item.Widget, around, visit)
		}
	}
}

// scrollIntoView moves the areas that hold a control as little as it takes to show it.
func scrollIntoView(root, control fyne.CanvasObject) {
	const margin = 12
	place := fyne.CurrentApp().Driver().AbsolutePositionForObject
	holds := func(object fyne.CanvasObject) bool {
		switch object.(type) {
		case *widget.RadioGroup, *widget.Label: // what takes the focus is a private part of theirs
			at := place(control).Subtract(place(object))
			_, isButton := control.(*widget.Button)
			return !isButton && at.X >= 0 && at.Y >= 0 && at.X < object.Size().Width && at.Y < object.Size().Height
		}
		return object == control
	}
	walk(root, nil, func(object fyne.CanvasObject, around []*container.Scroll) {
		if len(around) == 0 || !holds(object) {
			return
		}
		scroll := around[len(around)-1]
		height := control.Size().Height
		if height > scroll.Size().Height { // there is no showing all of it, and it may just have been clicked
			return
		}
		top := place(control).Y - place(scroll).Y
		if below := top + height - scroll.Size().Height; below > 0 {
			scrollBy(scroll, below+margin)
		} else if top < 0 {
			scrollBy(scroll, top-margin)
		}
	})
}

func scrollBy(scroll *container.Scroll, distance float32) {
	end := max(0, scroll.Content.MinSize().Height-scroll.Size().Height)
	scroll.ScrollToOffset(fyne.NewPos(scroll.Offset.X, min(end, max(0, scroll.Offset.Y+distance))))
}

// turnPage moves the tallest list or scrolling area by that many pages.
func turnPage(root fyne.CanvasObject, pages float32) {
	const overlap = 0.1
	var tallest fyne.CanvasObject
	walk(root, nil, func(object fyne.CanvasObject, _ []*container.Scroll) {
		switch object.(type) {
		case *container.Scroll, *widget.List, *consoleView:
			if tallest == nil || object.Size().Height > tallest.Size().Height {
				tallest = object
			}
		}
	})
	switch area := tallest.(type) {
	case *container.Scroll:
		scrollBy(area, pages*(1-overlap)*area.Size().Height)
	case *widget.List:
		area.ScrollToOffset(area.GetScrollOffset() + pages*(1-overlap)*area.Size().Height)
	case *consoleView:
		area.scrollTo(area.top + int(pages)*max(1, area.grid().rows-1))
	}
}
