// Package reconcile brings an environment to a lock. Compare works out a plan and touches
// nothing; Apply carries any plan out.
package reconcile

import (
	"slices"
	"strings"

	"metalready/probes/drift"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/manifest"
	"metalready/probes/model/report"
	"metalready/probes/pyenv"
)

// Plan is the way from what is on disk to a lock.
type Plan struct {
	Lock *lockfile.Lock
	// Fresh says that there is no folder, so everything is installed.
	Fresh   bool
	Keep    []pyenv.Package // entries of the old manifest that stay as they are
	Install []lockfile.File
	Remove  []pyenv.Package // whose files leave, locked or not
	Clear   []string        // damaged records that leave too
	Moves   []report.Move   // all of it, for people
	// DropBytecode sends all cached bytecode out as well.
	DropBytecode bool

	onlyNewConda bool // conda links just what Install has of its
}

// Fresh is the plan against nothing.
func Fresh(lock *lockfile.Lock) Plan {
	plan := Plan{Lock: lock, Fresh: true, Install: lock.Packages()}
	for _, file := range plan.Install {
		plan.Moves = append(plan.Moves, report.Move{Name: file.Name, Manager: file.Manager(), To: file.Version})
	}
	return plan
}

// Compare plans the way to a lock from an environment that differs by d from its manifest.
// What the user installed by hand stays, unless the lock takes its place or unwanted names it.
func Compare(lock *lockfile.Lock, sealed *manifest.Manifest, d *drift.Drift, unwanted ...pyenv.Package) Plan {
	if d.Gone {
		return Fresh(lock)
	}
	plan := Plan{Lock: lock, Remove: slices.Concat(d.Usurpers, unwanted)}
	for _, corrupt := range d.Corrupt {
		if corrupt.Path != drift.History {
			plan.Clear = append(plan.Clear, corrupt.Path)
		}
	}
	samePython := pyenv.MinorVersion(lock.Version("python")) == pyenv.MinorVersion(sealed.Lock.Version("python"))
	for _, pkg := range sealed.Packages {
		if pkg.Manager == manifest.App {
			continue // made afresh by every change
		}
		old, wanted := sealed.Lock.Find(pkg.Manager, pkg.Name), lock.Find(pkg.Manager, pkg.Name)
		unchanged := samePython && old != nil && wanted != nil && old.SHA256 == wanted.SHA256
		if unchanged && !slices.ContainsFunc(d.Unsound, is(pkg)) && !replacedByUnwanted(pkg, d, unwanted) {
			plan.Keep = append(plan.Keep, pkg)
			continue
		}
		plan.Remove = append(plan.Remove, pkg)
		for _, move := range d.ByHand {
			if is(pkg)(move.Locked) && move.Now != nil {
				plan.Remove = append(plan.Remove, *move.Now)
			}
		}
	}
	for _, own := range d.Added {
		if lock.Find(own.Manager, own.Name) != nil {
			plan.Remove = append(plan.Remove, own)
		}
	}
	plan.reinstallOverlapping(d)
	for _, file := range lock.Packages() {
		if (&pyenv.Env{Packages: plan.Keep}).Find(file.Manager(), file.Name) == nil {
			plan.Install = append(plan.Install, file)
		}
	}
	plan.describe(d)
	return plan
}

func is(pkg pyenv.Package) func(pyenv.Package) bool {
	return func(other pyenv.Package) bool { return other.Manager == pkg.Manager && other.Metadata == pkg.Metadata }
}

func replacedByUnwanted(pkg pyenv.Package, d *drift.Drift, unwanted []pyenv.Package) bool {
	return slices.ContainsFunc(d.ByHand, func(m drift.Move) bool {
		return is(pkg)(m.Locked) && m.Now != nil && slices.ContainsFunc(unwanted, is(*m.Now))
	})
}

// reinstallOverlapping takes out of Keep whatever would lose a file along with another package.
func (p *Plan) reinstallOverlapping(d *drift.Drift) {
	leaving := map[string]bool{}
	for next := 0; next < len(p.Remove); {
		for ; next < len(p.Remove); next++ {
			for _, file := range p.Remove[next].Files {
				leaving[file.Path] = true
			}
		}
		p.Keep = slices.DeleteFunc(p.Keep, func(pkg pyenv.Package) bool {
			byHand := slices.ContainsFunc(d.ByHand, func(m drift.Move) bool { return is(pkg)(m.Locked) })
			shares := !byHand && slices.ContainsFunc(pkg.Files, func(f pyenv.File) bool { return leaving[f.Path] })
			if shares {
				p.Remove = append(p.Remove, pkg)
			}
			return shares
		})
	}
}

// describe lists each move from what is really there, which may not be what was locked.
func (p *Plan) describe(d *drift.Drift) {
	present := slices.DeleteFunc(slices.Clone(p.Remove), func(pkg pyenv.Package) bool {
		return slices.ContainsFunc(slices.Concat(d.Moved, d.ByHand), func(m drift.Move) bool { return is(pkg)(m.Locked) })
	})
	for _, file := range p.Install {
		move := report.Move{Name: file.Name, Manager: file.Manager(), To: file.Version}
		if old := (&pyenv.Env{Packages: present}).Find(move.Manager, move.Name); old != nil {
			move.From = old.Version
		}
		p.Moves = append(p.Moves, move)
	}
	for _, pkg := range present {
		if p.Lock.Find(pkg.Manager, pkg.Name) == nil {
			p.Moves = append(p.Moves, report.Move{Name: pkg.Name, Manager: pkg.Manager, From: pkg.Version})
		}
	}
	slices.SortStableFunc(p.Moves, func(a, b report.Move) int { return strings.Compare(a.Name, b.Name) })
	p.Moves = slices.Compact(p.Moves)
}

// Relinks reports whether conda's packages change.
func (p Plan) Relinks() bool {
	return slices.ContainsFunc(p.Install, func(f lockfile.File) bool { return f.Manager() == pyenv.Conda }) ||
		slices.ContainsFunc(p.Remove, func(pkg pyenv.Package) bool { return pkg.Manager == pyenv.Conda })
}

// linked gives a lock with the packages that conda is to link, in a folder of their own.
func (p Plan) linked() *lockfile.Lock {
	lock := p.Lock.Clone()
	if !p.Relinks() || p.onlyNewConda {
		lock.Conda = slices.DeleteFunc(lock.Conda, func(f lockfile.File) bool { return !slices.Contains(p.Install, f) })
	}
	return lock
}

func (p Plan) wheels() []lockfile.File {
	return slices.DeleteFunc(slices.Clone(p.Install), func(f lockfile.File) bool { return f.Manager() != pyenv.Pip })
}

// Archives lists the files that the plan needs in the store.
func (p Plan) Archives() []lockfile.File {
	files := p.wheels()
	if len(files) > 0 {
		files = append(files, *p.Lock.UV)
	}
	return append(files, p.linked().Conda...)
}

// DiskBytes estimates the room that unpacking takes.
func (p Plan) DiskBytes() int64 {
	return 4 * (lockfile.Size(p.wheels()) + lockfile.Size(p.linked().Conda))
}
