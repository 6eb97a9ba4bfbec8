package resolve

import (
	"context"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"metalready/installer/sources"
	"metalready/installer/stack"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/spec"
	"metalready/probes/pyenv"
)

// Faithful is a Resolver whose locks have the files that a project means: from its own sources,
// and with its hashes. The solver chooses only among new files, so the ones at hand are judged here.
type Faithful struct{ Resolver }

// Resolve gives a result whose spec says what each source supplied.
func (f Faithful) Resolve(ctx context.Context, input Input) (*Result, error) {
	before := input.Previous
	if input.Loose { // the project's lines are being read, and its sources may be new
		strangers, err := f.strangersIn(ctx, input)
		if err != nil {
			return nil, err
		}
		input.Forget(strangers...)
		before = &lockfile.Lock{}
	}
	result, err := f.Resolver.Resolve(ctx, input)
	if err != nil {
		return nil, err
	}
	if err := f.holdToHashes(ctx, result); err != nil {
		return nil, err
	}
	return result, f.noteSuppliers(ctx, result, before, input.Loose)
}

// Forget has wheels resolved as if they were not there.
func (in *Input) Forget(names ...string) {
	in.Previous, in.Prefer = in.Previous.Clone(), maps.Clone(in.Prefer)
	in.Previous.Wheels = slices.DeleteFunc(in.Previous.Wheels, func(f lockfile.File) bool { return slices.Contains(names, f.Name) })
	maps.DeleteFunc(in.Prefer, func(name, _ string) bool { return slices.Contains(names, name) })
	if in.Installed != nil {
		installed := *in.Installed
		installed.Packages = slices.DeleteFunc(slices.Clone(installed.Packages), func(p pyenv.Package) bool {
			return p.Manager == pyenv.Pip && slices.Contains(names, p.Name)
		})
		in.Installed = &installed
	}
}

// suppliers gives, by name, the project's source of each wheel that has one.
func (f Faithful) suppliers(ctx context.Context, wheels []lockfile.File) (map[string]string, error) {
	addresses := make([]string, len(wheels))
	var group errgroup.Group
	group.SetLimit(sources.AtOnce)
	for i, wheel := range wheels {
		group.Go(func() (err error) {
			addresses[i], err = f.Sources.Supplier(ctx, wheel.Name)
			return err
		})
	}
	err := group.Wait()
	found := map[string]string{}
	for i, wheel := range wheels {
		if addresses[i] != "" {
			found[wheel.Name] = addresses[i]
		}
	}
	return found, err
}

// strangersIn names the wheels at hand that have a name which a project's source has, and came from elsewhere.
func (f Faithful) strangersIn(ctx context.Context, input Input) (names []string, err error) {
	if !f.Sources.HasProject() {
		return nil, nil
	}
	doubtful := slices.DeleteFunc(slices.Clone(input.Previous.Wheels), func(wheel lockfile.File) bool {
		return isDirect(input.Spec, wheel.Name) || stack.Ships(wheel) || isSupplied(input.Spec, wheel.Name)
	})
	supplied, err := f.suppliers(ctx, doubtful)
	for _, wheel := range doubtful {
		if err != nil || supplied[wheel.Name] == "" {
			continue
		}
		var offered bool
		if offered, err = f.Sources.Offers(ctx, wheel); !offered {
			names = append(names, wheel.Name)
		}
	}
	return names, err
}

func isDirect(s spec.Spec, name string) bool {
	return slices.ContainsFunc(s.Asked, func(r spec.Request) bool { return r.Direct && r.Name == name })
}

func isSupplied(s spec.Spec, name string) bool {
	return slices.ContainsFunc(spec.InUse(s.Sources), func(source spec.Source) bool { return slices.Contains(source.Supplied, name) })
}

// holdToHashes gives each listed release the file that its hashes name. The spec's list then has that file's SHA-256.
func (f Faithful) holdToHashes(ctx context.Context, result *Result) error {
	target := sources.TargetOf(result.Lock)
	if f.OSVersion != "" && result.Lock.MinOS != "" {
		target.System = f.OSVersion
	}
	result.Spec.Hashes = maps.Clone(result.Spec.Hashes)
	for i, wheel := range result.Lock.Wheels {
		release, hashes := result.Spec.HashesOf(wheel.Name, wheel.Version)
		if len(hashes) == 0 || isDirect(result.Spec, wheel.Name) {
			continue
		}
		vouched, err := f.Sources.Vouched(ctx, wheel, hashes, target)
		switch {
		case err != nil:
			return err
		case vouched == nil:
			delete(result.Spec.Hashes, release)
		case !slices.Contains(hashes, sources.HashOf(*vouched)):
			result.Spec.Hashes[release] = append(slices.Clone(hashes), sources.HashOf(*vouched))
		}
		if vouched != nil {
			result.Lock.Wheels[i] = *vouched
		}
	}
	return nil
}

// noteSuppliers keeps each name that a source has supplied to that source, even if it should lose it later.
func (f Faithful) noteSuppliers(ctx context.Context, result *Result, before *lockfile.Lock, requireAlive bool) error {
	if !f.Sources.HasProject() {
		return nil
	}
	fresh := slices.DeleteFunc(slices.Clone(result.Lock.Wheels), func(wheel lockfile.File) bool {
		return slices.Contains(before.Wheels, wheel) || isDirect(result.Spec, wheel.Name)
	})
	supplied, err := f.suppliers(ctx, fresh)
	if err != nil {
		return err
	}
	result.Spec.Sources = slices.Clone(result.Spec.Sources)
	for i, source := range result.Spec.Sources {
		names := slices.Clone(source.Supplied)
		for _, wheel := range fresh {
			if supplied[wheel.Name] == source.Address && !slices.Contains(names, wheel.Name) {
				names = append(names, wheel.Name)
			}
		}
		result.Spec.Sources[i].Supplied = names
		if requireAlive && len(names) == 0 && !source.Declined && !source.Explicit {
			if err := f.Sources.RequireAlive(ctx, source); err != nil {
				return err
			}
		}
	}
	return nil
}
