package gui

import (
	"errors"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
)

func TestAWindowThatCannotOpenGivesAReason(t *testing.T) {
	if reason := tryToOpen(func() {}); reason != "" {
		t.Errorf("a window that opened gave %q", reason)
	}
	for logged, want := range map[string]string{"failed to initialise GLFW": "reached", "window creation error": "OpenGL"} {
		reason := tryToOpen(func() {
			fyne.LogError(logged, errors.New("injected"))
			panic("what follows from it")
		})
		if !strings.Contains(reason, want) {
			t.Errorf("%s gave %q", logged, reason)
		}
	}
}

func TestAPanicOfOursIsNotBlamedOnTheDisplay(t *testing.T) {
	defer func() {
		if cause := recover(); cause != "ours" {
			t.Errorf("got %v", cause)
		}
	}()
	tryToOpen(func() { panic("ours") })
}
