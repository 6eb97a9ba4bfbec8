package resolve

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"path/filepath"
	"slices"

	"metalready/installer/wheels"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/spec"
	"metalready/probes/pyenv"
)

// attempt asks uv once. With frozen, no wheel that is there may move; otherwise only what is
// protected or direct is held, and what conda supplies unless freed names it.
func (s *solver) attempt(ctx context.Context, lines []string, frozen bool, freed ...string) ([]lockfile.File, error) {
	present, provided := s.present(), s.fromConda()
	request := wheels.Request{
		Target: s.target, Requirements: lines, Lowest: s.lowest, Constraints: slices.Clone(s.refused), Prefer: maps.Clone(present), Stubs: s.sourceStubs(), Python: s.Base.Python(),
		Known: func(name, version string) bool {
			_, fromConda := provided[name]
			have := s.wheel(name)
			return fromConda || s.metadata[name].Direct || have != nil && sameVersion(have.Version, version) || s.isSourceOnly(name, version)
		},
	}
	for _, d := range s.detours {
		if d.from == "" {
			request.Requirements = append(slices.Clone(request.Requirements), d.String())
		} else {
			request.Constraints = append(request.Constraints, d.String())
		}
	}
	for _, l := range s.loose {
		if l.slack == upwards { // any preference would outrank the lowest
			delete(request.Prefer, l.Name)
		}
	}
	onIndex, err := s.describedByIndex(provided)
	if err != nil {
		return nil, err
	}
	held := map[string]pyenv.Package{}
	for name, version := range present {
		limit, _ := s.Spec.Limit(name)
		pkg, described := s.metadata[name]
		switch file := s.wheel(name); {
		case file == nil: // installed by hand, so only preferred
		case described && pkg.Version == version && (frozen || limit.Exact() || s.isDirect(name) || pkg.Direct):
			held[name] = pkg
		case described && file.Built && pkg.Version == version:
			if _, err := s.stub(s.sourceStubs(), pkg); err != nil {
				return nil, err
			}
		case frozen:
			request.Constraints = append(request.Constraints, name+"=="+version)
		}
	}
	for name, distribution := range provided {
		delete(held, name)
		limit, _ := s.Spec.Limit(name)
		switch {
		case slices.Contains(freed, name):
		case !limit.Exact() && slices.Contains(onIndex, name):
			request.Constraints = append(request.Constraints, name+"=="+distribution.Version) // only an index knows its extras
		default:
			held[name] = distribution.Package
		}
	}
	for _, limit := range s.Spec.Protected {
		if _, isHeld := held[limit.Name]; !isHeld {
			request.Constraints = append(request.Constraints, limit.String())
		}
	}
	var files []lockfile.File
	if frozen && len(request.Lowest) == 0 { // uv unpacks the stub of each held package that it comes to
		files, request.Requirements = setAsideMet(request, held)
	}
	if len(request.Requirements)+len(request.Lowest) > 0 {
		var chosen []lockfile.File
		chosen, err = s.askUVHolding(ctx, request, held)
		if files = union(chosen, files); err != nil {
			files = nil
		}
	}
	for i, file := range files {
		if pkg, isHeld := held[file.Name]; isHeld && pkg.Direct && s.wheel(file.Name) != nil {
			files[i] = *s.wheel(file.Name) // the user's own copy stands in for the locked one
		}
	}
	return files, err
}

func (s *solver) askUVHolding(ctx context.Context, request wheels.Request, held map[string]pyenv.Package) ([]lockfile.File, error) {
	for name, pkg := range held {
		path, err := s.stub(filepath.Join(s.scratch, "held"), pkg)
		if err != nil {
			return nil, err
		}
		request.Constraints = append(request.Constraints, name+" @ "+(&url.URL{Scheme: "file", Path: path}).String())
	}
	return s.askUV(ctx, request)
}

func (s *solver) isDirect(name string) bool {
	return slices.ContainsFunc(s.Spec.Asked, func(r spec.Request) bool { return r.Direct && r.Name == name })
}

// solveLeast meets the lines by the least change that it can find: first by moving nothing, then
// by moving wheels, then with packages that come only as source, then by moving conda's.
// Its error may be a wheels.NoSolution.
func (s *solver) solveLeast(ctx context.Context, lines []string, mayFreeze bool) ([]lockfile.File, error) {
	for frozen := mayFreeze; ; {
		files, err := s.attempt(ctx, lines, frozen)
		failure, unsolvable := errors.AsType[wheels.NoSolution](err)
		var again bool
		switch {
		case err == nil:
			again, err = s.readSources(ctx, files)
		case !unsolvable:
		default:
			again, err = s.offerSources(failure)
			if err == nil && !again && frozen {
				again, frozen = true, false
			}
			if err == nil && !again {
				again, err = s.moveConda(ctx, lines, failure)
			}
			if err == nil && !again {
				err = failure
			}
		}
		if err != nil || !again {
			return files, err
		}
	}
}
