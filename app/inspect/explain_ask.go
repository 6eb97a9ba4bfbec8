package inspect

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"time"

	"metalready/app/job"
	"metalready/probes/base/child"
	"metalready/probes/explain"
	"metalready/probes/pyenv"
)

// Each script prints one word on its last line, since importing may print anything.
const (
	findModule = `import importlib.util, sys
print("\n" + ("works" if importlib.util.find_spec(sys.argv[1]) else "absent"))`
	importModule = `import importlib, sys
try:
    importlib.import_module(sys.argv[1])
    print("\nworks")
except BaseException:
    print("\nfails")`
	askMPS = `import torch
mps = torch.backends.mps
print("\n" + ("available" if mps.is_available() else "hidden" if mps.is_built() else "not-built"))`
)

// askEnvironment tries in an environment what a log leaves open. A Python that gives no answer settles nothing.
func (e *Inspector) askEnvironment(ctx context.Context, env *pyenv.Env, questions explain.Questions) (learned explain.Learned) {
	learned.Imports = map[string]explain.Import{}
	for _, module := range questions.Modules {
		// Only what is installed there is run. Any other name in a log is just looked for.
		script := findModule
		if env.Holds(module, "") && !strings.HasPrefix(module, "__") {
			script = importModule
		}
		learned.Imports[module] = explain.Import(e.askPython(ctx, env, "trying to import "+module, script, module))
	}
	if questions.MPS && env.Version("torch") != "" {
		learned.MPS = explain.MPS(e.askPython(ctx, env, "asking PyTorch for the GPU", askMPS))
	}
	return learned
}

// askPython gives a script's last word, or "".
func (e *Inspector) askPython(ctx context.Context, env *pyenv.Env, doing, script string, arguments ...string) string {
	defer job.Busy(ctx, doing)()
	out, err := e.Runner().Output(ctx, child.Command{
		Path: pyenv.Interpreter(env.Prefix), Args: append([]string{"-B", "-c", script}, arguments...),
		Dir: filepath.Join(env.Prefix, "bin"), Timeout: time.Minute,
	})
	failure, hasFailed := errors.AsType[*child.Error](err)
	if hasFailed && failure.Signal != 0 && script == importModule && ctx.Err() == nil {
		return string(explain.ImportFails)
	}
	words := strings.Fields(string(out))
	if err != nil || len(words) == 0 {
		return ""
	}
	return words[len(words)-1]
}
