package workload

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strconv"

	"metalready/probes/base/child"
	"metalready/probes/pyenv"
)

// absentStatus is the exit status of findModule when Python works and lacks the module.
const absentStatus = 42

var findModule = "import importlib.util, sys; sys.exit(0 if importlib.util.find_spec(sys.argv[1]) else " + strconv.Itoa(absentStatus) + ")"

// FindFramework gives the framework to check in someone else's environment, or nil if it has
// none. Where no record names one, Python is asked, since it also sees a parent's packages, the
// user's own and a folder of source. One that cannot answer is left for the check to explain.
func (s Subject) FindFramework(ctx context.Context, env *pyenv.Env) (*Framework, error) {
	frameworks, err := Frameworks()
	if err != nil {
		return nil, err
	}
	if at := slices.IndexFunc(frameworks, func(f *Framework) bool { return f.In(env) }); at >= 0 {
		return frameworks[at], nil
	}
	for _, framework := range frameworks {
		command := s.command(job{limit: patience()}, filepath.Join(s.Prefix, "bin"), "")
		command.Args = []string{"-c", findModule, framework.Module}
		if failure, ok := errors.AsType[*child.Error](s.Run.Run(ctx, command)); !ok || failure.ExitStatus != absentStatus {
			return framework, context.Cause(ctx)
		}
	}
	return nil, nil
}
