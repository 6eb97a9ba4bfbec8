package workload

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"metalready/assets"
	"metalready/probes/base/progress"
	"metalready/probes/faults"
	"metalready/probes/machine"
	"metalready/probes/model/report"
)

func TestEachDocumentedFaultHasItsRow(t *testing.T) {
	for _, framework := range Computing() {
		for _, fault := range faults.Of(framework.ID) {
			rows, err := fs.ReadFile(assets.Files, "frameworks/"+framework.ID+"/known_faults.py")
			require.NoError(t, err)
			assert.Contains(t, string(rows), fmt.Sprintf("%q: ", fault.ID))
		}
	}
}

// oldRelease is right in the comparison. Of the documented faults, one aborts it, one raises an error and two are there.
const oldRelease = `#!/bin/sh
exec >>"$4"
echo '{"event":"imported"}'
echo '{"event":"device","device":"'$6'"}'
for name in dense-relu matmul convolution batch-norm softmax-loss adam lstm sort random; do
	echo '{"event":"measure","operation":"'$name'","tolerance":0.01,"error":0}'
done
echo '{"event":"done"}'
for id in $(echo $8 | tr , ' '); do
	row='{"event":"fault","operation":"'$id'"'
	echo "$row}"
	case $id in
	lstm-dropout-in-eval) kill -KILL $$ ;;
	strided-attention) echo "$row"',"text":"AttributeError: no such function"}' ;;
	stale-clamp) echo "$row"',"tolerance":0.05,"error":1}' ;;
	strided-addc) echo "$row"',"tolerance":0.05,"error":null}' ;;
	*) echo "$row"',"tolerance":0.05,"error":0}' ;;
	esac
done
`

func TestARowThatCannotRunIsSkippedAndTheRestAreJudged(t *testing.T) {
	s := onGPU(t, "pytorch")
	s.Prefix, s.Sink = t.TempDir(), func(progress.Event) {}
	require.NoError(t, os.Mkdir(filepath.Join(s.Prefix, "bin"), 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(s.Prefix, "bin", "python"), []byte(oldRelease), 0o755))
	ventura := machine.Machine{OS: machine.MacOS, Arch: machine.ARM64, OSVersion: "13.6"}
	s.Known = faults.Setting{Framework: "pytorch", Release: "2.1.2", Machine: ventura}

	result, err := s.Numerics(t.Context())
	require.NoError(t, err)
	assert.Equal(t, report.Warned, result.Check.Status)
	assert.Contains(t, result.Check.Detail, "12 tried, 2 found")
	assert.Contains(t, result.Check.Detail, "strided-attention (AttributeError: no such function); lstm-dropout-in-eval (Python stopped in it)")
	require.Len(t, result.Findings, 2)
	assert.Contains(t, result.Findings[0].Fix, "PyTorch 2.4.0")
	assert.NotContains(t, result.Findings[1].Fix, "2.10", "macOS 13 cannot have the release that mends it")

	s.Device = report.CPU
	result, err = s.Numerics(t.Context())
	require.NoError(t, err)
	assert.Equal(t, report.Passed, result.Check.Status)
	assert.NotContains(t, result.Check.Detail, "tried")
}
