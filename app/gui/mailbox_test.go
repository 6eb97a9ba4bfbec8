package gui

import (
	"slices"
	"sync"
	"testing"
)

func TestPostedFunctionsRunOnlyWhenTheLoopFetchesThem(t *testing.T) {
	var box mailbox
	var ran []string // unguarded, as the window's fields are
	box.post(func() {
		ran = append(ran, "first")
		box.post(func() { ran = append(ran, "next frame") })
	})
	box.post(func() { ran = append(ran, "second") })
	box.deliver()
	box.deliver()
	var late sync.WaitGroup
	for range 8 {
		late.Go(func() { box.post(func() { ran = append(ran, "after the end") }) })
	}
	if late.Wait(); !slices.Equal(ran, []string{"first", "second", "next frame"}) {
		t.Errorf("ran %q", ran)
	}
}
