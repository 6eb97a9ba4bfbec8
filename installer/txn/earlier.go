package txn

// A journal of an earlier release may be waiting for recovery.

// workFolder begins the name of a transaction's scratch folder.
func (t *Txn) workFolder() string {
	if t.Format == 1 {
		return "work-"
	}
	return "_work-" // no environment's name begins so
}

// apartFromScratch serves format 1, which could never set a target named work aside.
func (t *Txn) apartFromScratch(aside string) string {
	if aside == t.Scratch() {
		return aside + "-none"
	}
	return aside
}

// isStillMarked tells a folder that such a journal means to delete from a later one in its place.
func (t *Txn) isStillMarked(path string) bool {
	id, marked := t.Marked[path]
	return !marked || MadeBy(path) == id
}
