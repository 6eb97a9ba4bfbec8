package gui

// These serve the screens that do not use tasks yet. Their work ends with their page.

func (u *ui) whenIdle(action func()) func() { return action }

func (u *ui) beginJob() { u.log = newLogView(u) }

func (u *ui) showWorking(f flow, stages []string) *workingScreen {
	t := u.newTask(f.title)
	t.cancel = u.showHome
	screen := t.showWork(f, stages)
	t.enter(over)
	t.open()
	return screen
}

func (s *workingScreen) end() {
	s.task.endWork()
	s.task.outdateShelf()
}
