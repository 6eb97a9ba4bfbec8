package pycode

var (
	drawsWidgets = pattern(`^tqdm\.(notebook|tqdm_notebook|_tqdm_notebook|tnrange)\b|^huggingface_hub\.notebook_login$`)
	// These draw widgets in a notebook, and text elsewhere.
	mayDrawWidgets = pattern(`^tqdm\.(auto|autonotebook)\b`)
)

func widgetsIn(scripts []*Script) (where string) {
	for _, s := range scripts {
		for _, u := range s.uses {
			if drawsWidgets().MatchString(u.Path()) && !u.guarded || u.cell > 0 && mayDrawWidgets().MatchString(u.Path()) {
				return s.where(u.spot)
			}
		}
	}
	return ""
}
