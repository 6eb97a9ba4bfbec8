package gui

// showRun shows the page of a run, whether it goes on or has ended.
func (u *ui) showRun(id string) {
	u.show(page{title: id, body: scrolling()})
}
