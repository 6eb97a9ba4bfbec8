package runs

import (
	"testing"

	"metalready/probes/model/report"
)

func TestLinesAheadDoNotPoseAsTheCauseOfAFailure(t *testing.T) {
	const plain, apart = "The code asks for CUDA", "Apart from this failure, the code asks for CUDA"
	ahead := []report.Finding{{ID: report.TorchCUDAOnMac, Title: plain, Details: []string{"train.py, line 12: .cuda()"}}}
	failed := &report.Run{ExitStatus: 1}
	for name, c := range map[string]struct {
		result report.Report
		title  string
	}{
		"ended well":      {report.Report{Run: &report.Run{}}, plain},
		"stopped":         {report.Report{Run: &report.Run{ExitStatus: 130, Stop: &report.Stop{}}}, plain},
		"no cause known":  {report.Report{Run: failed}, apart},
		"at another line": {report.Report{Run: failed, Exception: &report.Exception{File: "/p/train.py", Line: 1}}, apart},
		"in another file": {report.Report{Run: failed, Exception: &report.Exception{File: "/p/rain.py", Line: 12}}, apart},
		"at that line":    {report.Report{Run: failed, Exception: &report.Exception{File: "/p/train.py", Line: 12}}, plain},
	} {
		if got := withLinesAhead(&c.result, ahead); len(got) != 1 || got[0].Title != c.title {
			t.Errorf("%s: %+v", name, got)
		}
	}
}
