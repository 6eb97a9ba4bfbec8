package pycode

import (
	"strings"
	"testing"

	"metalready/probes/plaintext"
)

func FuzzPitfalls(f *testing.F) {
	f.Add("import torch, keras\nx.cuda().double()\nkeras.optimizers.legacy.Adam()\nDataLoader(d, num_workers=n)")
	f.Add("def f():\n if gpu: return\n else: x.to('cuda')\nclass A:\n  def b(): mp.Pool()\n)(.=\nelse:")
	f.Fuzz(func(t *testing.T, code string) {
		s := Scan(File{Name: "a.py"}, code)
		for _, one := range pitfallsIn([]*Script{s}) {
			if one.line < 1 || one.line > 1+strings.Count(code, "\n") || plaintext.OneLine(one.evidence) != one.evidence {
				t.Errorf("%+v", one)
			}
		}
	})
}
