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

// FindFrameworks gives the frameworks to check in someone else's environment. Where no record
// names one, Python is asked, since it also sees a parent's packages, the user's own and a folder
// of source. One that cannot answer is left for the check to explain.
func (s Subject) FindFrameworks(ctx context.Context, env *pyenv.Env) ([]*Framework, error) {
	frameworks, err := Standalone()
	if err != nil {
		return nil, err
	}
	found := slices.DeleteFunc(slices.Clone(frameworks), func(f *Framework) bool { return !f.In(env) || f.Incidental(env.Version) })
	if len(found) > 0 {
		return found, nil
	}
	for _, framework := range frameworks {
		s.Framework = framework
		command := s.command(job{limit: patience()}, filepath.Join(s.Prefix, "bin"), "")
		command.Args = []string{"-c", findModule, framework.Module}
		err := s.Run.Run(ctx, command)
		if failure, ok := errors.AsType[*child.Error](err); err == nil {
			found = append(found, framework)
		} else if !ok || failure.ExitStatus != absentStatus {
			return append(found, framework), context.Cause(ctx)
		}
	}
	return found, nil
}
