package translate

import (
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
)

func TestANotebookGetsItsProgramsAndItsWidgets(t *testing.T) {
	const notebook = `{"cells": [{"cell_type": "code", "source": [
		"!apt-get update && sudo apt-get -qq install -y -t jammy sox poppler-utils=22.02 xvfb oddity > /dev/null 2>&1\n",
		"!echo apt-get install nothing\n",
		"from tqdm import notebook"
	]}]}`
	want := []string{"replaced sox 9", "replaced poppler 9", "dropped", "manual", "kept tqdm 9", "kept ipywidgets 9"}
	if diff := gocmp.Diff(want, fates(t, "n.ipynb", notebook)); diff != "" {
		t.Error(diff)
	}
}
