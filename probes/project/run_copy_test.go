package project

import (
	"fmt"
	"testing"

	"metalready/probes/pycode"
)

func TestARunsCopyIsNotTheProjectsCode(t *testing.T) {
	const plain = `{"cells": [{"cell_type": "code", "source": "import %s"}]}`
	const marked = `{"cells": [{"cell_type": "code", "source": "import %s"}], "metadata": {"metalready": {"code_when_run": %q}}}`
	const laidOut = "{\n \"cells\": [\n  {\n   \"cell_type\": \"code\",\n   \"source\": \"import %s\",\n   \"outputs\": [\n    {\n     %s}]}]}"
	digest := pycode.Notebook{Cells: []pycode.Cell{{Text: "import stale"}}}.CodeDigest()
	expect(t, files{
		"a.ipynb":       fmt.Sprintf(plain, "kept"),
		"a-run.ipynb":   fmt.Sprintf(marked, "stale", digest),
		"a-run-2.ipynb": fmt.Sprintf(laidOut, "older", `"output_type": "stream", "name": "stdout"`),
		"a-run-3.ipynb": fmt.Sprintf(marked, "edited", digest),
		"a-run-4.ipynb": fmt.Sprintf(laidOut, "jupyters", `"name": "stdout", "output_type": "stream"`),
		"dry-run.ipynb": fmt.Sprintf(laidOut, "theirs", `"output_type": "stream"`),
	}, "import edited\nimport jupyters\nimport kept\nimport theirs")

	twins := write(t, files{"a.ipynb": fmt.Sprintf(plain, "kept"), "a-run.ipynb": fmt.Sprintf(plain, "kept")})
	expectIn(t, mustRead(t, twins).Code.Imports, "Where:a.ipynb")
	// A copy is read where it is all that is left, or is asked for by name.
	alone := write(t, files{"a-run.ipynb": fmt.Sprintf(marked, "stale", digest)})
	expectLines(t, mustRead(t, alone), "import stale")
	expectLines(t, mustRead(t, twins+"/a-run.ipynb"), "import kept")
}
