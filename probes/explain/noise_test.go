package explain

import (
	"strings"
	"testing"

	"metalready/probes/explain/logfacts"
)

func TestAKnownEndTellsCausesFromNoise(t *testing.T) {
	const (
		traceback = "Traceback (most recent call last):\n  File \"a.py\", line 1, in <module>\n"
		noCUDA    = "Torch not compiled with CUDA enabled\n"
	)
	for _, c := range []struct {
		end             logfacts.End
		log             string
		causes, earlier string
	}{
		{logfacts.UnknownEnd, noCUDA + traceback + "ValueError: x", "torch-cuda-on-mac", ""},
		{logfacts.ByException, noCUDA + traceback + "ValueError: x", "", "torch-cuda-on-mac"},
		{logfacts.ByException, traceback + "AssertionError: " + noCUDA, "torch-cuda-on-mac", ""},
		{logfacts.ByExit, noCUDA + "the folder is empty", "", "torch-cuda-on-mac"},
		{logfacts.ByExit, "starting\n" + noCUDA, "torch-cuda-on-mac", ""},
		{logfacts.ByException, "RuntimeError: module compiled against API version 0x10 but this version of numpy is 0xe\n" +
			traceback + "ImportError: numpy.core.umath failed to import", "numpy-too-old", ""},
		{logfacts.ByException, traceback + "AttributeError: Can't get attribute 'Pets' on <module '__main__' (built-in)>\n" +
			traceback + "RuntimeError: DataLoader worker (pid(s) 7) exited unexpectedly", "multiprocessing-spawn", ""},
	} {
		answer, err := Read(t.Context(), strings.NewReader(c.log), Context{End: c.end})
		if err != nil || ids(answer.Findings) != c.causes || ids(answer.Earlier) != c.earlier {
			t.Errorf("%q: causes %q, earlier %q, %v", c.log, ids(answer.Findings), ids(answer.Earlier), err)
		}
	}
}
