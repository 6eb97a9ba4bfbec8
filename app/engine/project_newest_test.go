package engine

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"metalready/probes/base/lists"
	"metalready/probes/machine"
	"metalready/probes/model/report"
)

func newCourseOnMac(t *testing.T, needs, code string) *world {
	w := newCourse(t, needs)
	w.edit(map[string]string{"train.py": code})
	w.Inspect.Machine = func() machine.Machine {
		return machine.Machine{OS: machine.MacOS, Arch: machine.ARM64, Chip: "Apple M4", OSVersion: "26.5"}
	}
	return w
}

func (w *world) hasTorch(want string) {
	w.t.Helper()
	assert.Equal(w.t, want, w.stateOf("My-Course").Lock.Version("torch"))
	change, err := w.sync()
	w.must(err)
	assert.False(w.t, change.Ask, "a sync would do %+v", change.Report.Plan)
}

func documentedIn(result *report.Report) *report.Finding {
	return lists.Find(result.Findings, func(f report.Finding) bool { return f.ID == report.KnownSilentFaults })
}

func TestAProjectGetsTheNewestPyTorchUnlessTheUserKeepsItsOwn(t *testing.T) {
	w := newCourseOnMac(t, "torch==2.4.1\npandas==2.3.0", "import torch")
	change, err := w.bring()
	w.must(err)
	w.fates(change.Report, "moved 2.16.0", "kept 2.3.0")
	assert.Nil(t, documentedIn(change.Report))
	w.pass(change, nil)
	w.hasTorch("2.16.0")

	change, err = w.syncWith(ProjectChoices{KeepFramework: new(true)})
	w.must(err)
	assert.Contains(t, documentedIn(change.Report).Evidence, "clamp")
	w.pass(change, nil)
	w.hasTorch("2.4.1")
	assert.Equal(t, []string{"torch>=2.14.0"}, w.doctor().Next[0].Packages)

	w.pass(w.syncWith(ProjectChoices{KeepFramework: new(false)}))
	w.hasTorch("2.16.0")
}

func TestAVersionThatTheUserAddedOutranksTheNewest(t *testing.T) {
	w := newCourseOnMac(t, "torch==2.4.1", "import torch")
	w.pass(w.bring())
	w.pass(w.add("torch==2.3.1"))
	w.hasTorch("2.3.1")
	w.pass(w.add("torch>2.4,<2.7"))
	w.hasTorch("2.6.0")
}

func TestAFailedProofTakesPyTorchBackToTheNewestThatPasses(t *testing.T) {
	w := newCourseOnMac(t, "torch==2.3.1", "from torch import olden")
	result := w.pass(w.bring())
	w.fates(result, "moved 2.6.0")
	w.says([]string{result.Plan.Project.Release.Why}, "uses torch.olden")
	w.says(result.Notes, "A stacked LSTM with dropout gets wrong gradients")
	w.hasTorch("2.6.0")

	w.edit(map[string]string{"requirements.txt": "torch==2.3.1\nhumanize"})
	w.pass(w.sync())
	w.hasTorch("2.6.0")

	w.edit(map[string]string{"train.py": "import torch", "requirements.txt": "torch==2.4.1"})
	w.pass(w.sync())
	w.hasTorch("2.16.0")
}

func TestPyTorchGoesBackNeitherInVainNorBeyondTheProjectsOwn(t *testing.T) {
	for code, needs := range map[string]string{"from torch import never": "torch", "from torch import olden": "torch>=2.9"} {
		w := newCourseOnMac(t, needs, code)
		w.pass(w.bring())
		w.hasTorch("2.16.0")
	}
}
