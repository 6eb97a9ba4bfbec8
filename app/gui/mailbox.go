package gui

import (
	"sync"
	"time"

	"fyne.io/fyne/v2"
)

// mailbox carries functions from goroutines to the UI thread. fyne.Do cannot: once the loop
// ends, which a signal brings about without warning, it runs them on the caller's goroutine or
// sends them on a closed channel. Here the loop fetches them, so those that come late never run.
type mailbox struct {
	mu      sync.Mutex
	waiting []func()
}

func (m *mailbox) post(f func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.waiting = append(m.waiting, f)
}

func (m *mailbox) deliver() {
	m.mu.Lock()
	batch := m.waiting
	m.waiting = nil
	m.mu.Unlock()
	for _, f := range batch {
		f()
	}
}

// deliverEachFrame uses an animation, which is Fyne's only hook into its loop. It draws nothing.
func (m *mailbox) deliverEachFrame(also func()) {
	frames := fyne.NewAnimation(time.Hour, func(float32) {
		m.deliver()
		also()
	})
	frames.RepeatCount = fyne.AnimationRepeatForever
	frames.Start()
}
