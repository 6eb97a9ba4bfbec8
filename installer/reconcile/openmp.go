package reconcile

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"metalready/probes/dyld"
	"metalready/probes/machine"
	"metalready/probes/model/manifest"
	"metalready/probes/openmp"
	"metalready/probes/pyenv"
)

// preload wins over Homebrew's library, which lightgbm and xgboost would find first: dyld takes
// an image that is loaded under the very name that they ask for, before it searches.
const preload = `import ctypes, os, sys; _omp = os.path.join(sys.base_prefix, "` + openmp.CondaLibrary + `"); ` +
	"os.path.exists(_omp) and ctypes.CDLL(_omp, ctypes.RTLD_GLOBAL)\n"

// openMPCopy is a package's own OpenMP library.
type openMPCopy struct {
	pkg  *pyenv.Package // in the new manifest
	path string         // where the package looks for it
	root string         // the folder that holds the package now
}

// spareOf gives where a wheel's copy is while a link has its place.
func spareOf(library string) string {
	_, inSite, _ := strings.Cut(library, "/site-packages/")
	return path.Join(manifest.SpareLibraries, cmp.Or(inSite, library))
}

func (c openMPCopy) spare() string { return spareOf(c.path) }

func (c openMPCopy) entry(name string) int {
	return slices.IndexFunc(c.pkg.Files, func(f pyenv.File) bool { return f.Path == name })
}

// content gives the place of its bytes.
func (c openMPCopy) content() string {
	if c.entry(c.spare()) >= 0 {
		return c.spare()
	}
	return c.path
}

// shareOpenMP gives a Mac environment one OpenMP library, by putting links in the place of the
// wheels' copies. No Mach-O file is edited, so every signature holds. The copies move into the
// app's folder, where pip cannot take away the one that the links lead to, and from where they
// return once a package is alone again. It goes by the new state alone, so every change keeps it true.
func (o *ownFiles) shareOpenMP(ctx context.Context, plan Plan) error {
	mac := machine.OfPlatform(plan.Lock.Platform)
	if mac.OS != machine.MacOS {
		return nil
	}
	rootOf := func(pkg pyenv.Package) string {
		if slices.ContainsFunc(plan.Keep, is(pkg)) {
			return o.prefix
		}
		return o.stage
	}
	copies := o.openMPCopies(rootOf)
	var libraries, users []openmp.Binary
	for _, c := range copies {
		images, _ := dyld.Read(filepath.Join(c.root, c.content()))
		if image := dyld.For(images, mac.Arch); image != nil {
			libraries = append(libraries, openmp.Binary{Package: c.pkg.Name, Manager: c.pkg.Manager, Path: c.path, Image: image})
		}
	}
	target := ""
	if wantsSharing(libraries) {
		var err error
		if users, err = openmp.Users(ctx, o.next.Packages, mac.Arch, rootOf); err != nil {
			return err
		}
		target = placeOf(openmp.Choose(libraries, users))
	}
	for _, c := range copies {
		if err := o.relink(c, target); err != nil {
			return err
		}
	}
	looksOutside := func(user openmp.Binary) bool { return user.PackageManagersFolder() != "" }
	name := pyenv.SitePackagesOf(o.next.Lock.Version("python")) + "/" + openmp.PreloadFile
	if target == openmp.CondaLibrary && slices.ContainsFunc(users, looksOutside) {
		o.addPackage(openMPPackage, o.sealed(name, []byte(preload)))
	} else {
		o.out = append(o.out, name)
	}
	return nil
}

// wantsSharing reports whether two packages have a library, or there is conda's for those that have none.
func wantsSharing(libraries []openmp.Binary) bool {
	return slices.ContainsFunc(libraries, func(b openmp.Binary) bool { return b.Manager == pyenv.Conda || b.Package != libraries[0].Package })
}

// placeOf gives where the chosen library will be, or "" if there is none.
func placeOf(chosen *openmp.Binary) string {
	switch {
	case chosen == nil:
		return ""
	case chosen.Manager == pyenv.Conda:
		return chosen.Path
	}
	return spareOf(chosen.Path)
}

func (o *ownFiles) openMPCopies(rootOf func(pyenv.Package) string) (copies []openMPCopy) {
	for i := range o.next.Packages {
		pkg := &o.next.Packages[i]
		root := rootOf(*pkg)
		if _, err := os.Lstat(filepath.Join(root, pkg.Metadata)); err != nil {
			continue // it was moved by hand, so the files in its place are the user's
		}
		for _, file := range pkg.Files {
			c := openMPCopy{pkg: pkg, path: file.Path, root: root}
			isAlias := file.Link != "" && c.content() == c.path
			if openmp.IsLibrary(file.Path) && !isAlias && !strings.HasPrefix(file.Path, manifest.SpareLibraries+"/") {
				copies = append(copies, c)
			}
		}
	}
	// The choice must not depend on which packages were installed first.
	slices.SortFunc(copies, func(a, b openMPCopy) int { return strings.Compare(a.path, b.path) })
	return copies
}

// relink makes a wheel's copy a link to target, or with no target a file of its own again.
func (o *ownFiles) relink(c openMPCopy, target string) (err error) {
	link := ""
	if target != "" {
		if link, err = filepath.Rel(path.Dir(c.path), target); err != nil {
			return err
		}
	}
	if c.pkg.Manager != pyenv.Pip || c.pkg.Files[c.entry(c.path)].Link == link {
		return nil
	}
	c.pkg.Files = slices.Clone(c.pkg.Files) // the old manifest has them too
	if link == "" {
		c.pkg.Files = slices.Delete(c.pkg.Files, c.entry(c.path), c.entry(c.path)+1)
		o.out = append(o.out, c.spare())
		return o.moveCopy(c, c.spare(), c.path)
	}
	if c.content() == c.path {
		if err := o.moveCopy(c, c.path, c.spare()); err != nil {
			return err
		}
		c.pkg.Files = append(c.pkg.Files, pyenv.File{Path: c.path, Size: pyenv.UnknownSize})
	}
	c.pkg.Files[c.entry(c.path)].Link = link
	o.in = append(o.in, c.path)
	staged := filepath.Join(o.stage, c.path)
	if err := os.Remove(staged); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(staged), 0o755); err != nil {
		return err
	}
	return os.Symlink(link, staged)
}

// moveCopy stages a library's bytes under another name, with the size and hash that it was sealed with.
func (o *ownFiles) moveCopy(c openMPCopy, from, to string) error {
	content, err := os.ReadFile(filepath.Join(c.root, from))
	if err != nil {
		return err
	}
	c.pkg.Files[c.entry(from)].Path = to
	o.write(to, content)
	return o.err
}
