package inspect

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"metalready/probes/model/report"
	"metalready/probes/pycode"
	"metalready/probes/pyenv"
	"metalready/probes/workload"
)

func TestAFailedImportIsToldByItsCause(t *testing.T) {
	env := &pyenv.Env{Packages: []pyenv.Package{{Name: "keras", Version: "3.0", Manager: pyenv.Pip}}}
	var wanted []pycode.Module
	var tried []workload.Imported
	for _, c := range [][2]string{
		{"numpy", ""}, {"cv2", "cv2"}, {"sklearn.svm", "sklearn"}, {"sklearn.tree", "sklearn"}, {"timm", "yaml"}, {"utils", "utils"},
		{"google.colab", "google"}, {"xformers.ops", "xformers"}, {"keras.layers.advanced", "keras.layers.advanced"}, {"wandb?", "wandb"},
	} {
		name, optional := strings.CutSuffix(c[0], "?")
		wanted, tried = append(wanted, pycode.Module{Name: name, Optional: optional}), append(tried, workload.Imported{Module: name, Missing: c[1], Error: c[1]})
	}
	v := judgeImports(wanted, tried, env)
	var got []string
	for _, finding := range v.findings {
		got = append(got, finding.ID+" "+strconv.Itoa(len(finding.Details)))
	}
	if want := []string{report.ProjectImportMissing + " 4", report.ProjectImportForeign + " 2", report.ImportFailed + " 1"}; !slices.Equal(got, want) {
		t.Errorf("got %+v", v.findings)
	}
	if v.worked != 1 || !slices.Equal(v.toAdd, []string{"opencv-python", "scikit-learn", "pyyaml"}) || !slices.Equal(v.optional, []string{"wandb"}) {
		t.Errorf("got %+v", v)
	}
}
