// Package relocate makes a copy of an environment that works at another path. Installers write
// the path into files. In text it is replaced. A program has to be signed again on a Mac, so
// those of conda's packages are taken from a folder that conda has filled at the new path.
package relocate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"metalready/installer/tree"
	"metalready/probes/base/plainfile"
	"metalready/probes/drift"
	"metalready/probes/model/manifest"
	"metalready/probes/pyenv"
)

// Plan says which of an environment's files name its path. All paths are relative.
type Plan struct {
	From, To string
	// Stuck are programs that keep the old path, since no installer of ours can make them again.
	Stuck []string

	all, texts, links, relinked []string
}

// Survey reads every installed file. It leaves the user's documents as they are, whatever they say.
func Survey(ctx context.Context, env *pyenv.Env, sealed *manifest.Manifest, to string) (*Plan, error) {
	plan := &Plan{From: env.Prefix, To: to}
	installed := map[string]bool{manifest.PipSettings: true}
	for _, pkg := range slices.Concat(env.Packages, sealed.Packages) {
		for _, file := range pkg.Files {
			installed[file.Path] = true
		}
	}
	var candidates []string
	drift.Walk(plan.From, func(name string, entry fs.DirEntry) {
		plan.all = append(plan.all, name)
		isSetting := strings.HasPrefix(name, "bin/") || strings.HasPrefix(name, "etc/") || filepath.Ext(name) == ".pth"
		if target, err := os.Readlink(filepath.Join(plan.From, name)); err == nil && plainfile.Within(plan.From, target) {
			plan.links = append(plan.links, name)
		} else if entry.Type().IsRegular() && (installed[name] || isSetting) && !drift.Disposable(name) {
			candidates = append(candidates, name)
		}
	})
	mentions, errs := make([]mention, len(candidates)), make([]error, len(candidates))
	err := pyenv.InParallel(ctx, len(candidates), func(i int) {
		mentions[i], errs[i] = mentionIn(filepath.Join(plan.From, candidates[i]), plan.From)
	})
	for i, name := range candidates {
		switch {
		case mentions[i] == inText:
			plan.texts = append(plan.texts, name)
		case mentions[i] == inProgram && isAsCondaMadeIt(plan.From, name, sealed):
			plan.relinked = append(plan.relinked, name)
		case mentions[i] == inProgram:
			plan.Stuck = append(plan.Stuck, name)
		}
	}
	return plan, errors.Join(append(errs, err)...)
}

type mention int

const (
	nowhere mention = iota
	inText
	inProgram
)

// mentionIn streams, since a library may have a gigabyte.
func mentionIn(path, prefix string) (mention, error) {
	file, err := os.Open(path)
	if err != nil {
		return nowhere, err
	}
	defer file.Close()
	var found, isProgram bool
	buffer := make([]byte, 64<<10)
	for overlap := 0; ; {
		n, err := io.ReadFull(file, buffer[overlap:])
		read := buffer[:overlap+n]
		found = found || bytes.Contains(read, []byte(prefix))
		isProgram = isProgram || bytes.IndexByte(read, 0) >= 0
		switch {
		case err == nil:
			overlap = copy(buffer, read[len(read)-len(prefix):])
		case !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF):
			return nowhere, err
		case !found:
			return nowhere, nil
		case isProgram:
			return inProgram, nil
		default:
			return inText, nil
		}
	}
}

func isAsCondaMadeIt(prefix, name string, sealed *manifest.Manifest) bool {
	hash, _ := pyenv.HashFile(filepath.Join(prefix, name))
	return slices.ContainsFunc(sealed.Packages, func(pkg pyenv.Package) bool {
		return pkg.Manager == pyenv.Conda && slices.ContainsFunc(pkg.Files, func(f pyenv.File) bool { return f.Path == name && f.SHA256 == hash })
	})
}

// Rewrite puts the new path into a text, and leaves alone those of other environments that only start alike.
func (p *Plan) Rewrite(text []byte) []byte {
	whole := regexp.MustCompile(regexp.QuoteMeta(p.From) + `([^\w.-]|$)`)
	return whole.ReplaceAll(text, []byte(strings.ReplaceAll(p.To, "$", "$$")+"${1}"))
}

// Copy fills a folder that is to move to the new path, and gives its manifest. linked holds the
// lock's conda packages as conda installed them at that path.
func (p *Plan) Copy(ctx context.Context, into, linked string, sealed *manifest.Manifest) (*manifest.Manifest, error) {
	if err := p.copyAll(ctx, into); err != nil {
		return nil, err
	}
	for _, name := range p.links {
		target, err := os.Readlink(filepath.Join(into, name))
		if err == nil {
			err = errors.Join(os.Remove(filepath.Join(into, name)), os.Symlink(string(p.Rewrite([]byte(target))), filepath.Join(into, name)))
		}
		if err != nil {
			return nil, err
		}
	}
	fromConda := slices.Clone(p.relinked)
	for _, pkg := range sealed.Packages { // conda's records hold the hashes of what it wrote
		if pkg.Manager == pyenv.Conda && plainfile.Present(filepath.Join(into, pkg.Metadata)) {
			fromConda = append(fromConda, pkg.Metadata)
		}
	}
	for _, name := range fromConda {
		if err := replace(filepath.Join(into, name), filepath.Join(linked, name), slices.Clone); err != nil {
			return nil, err
		}
	}
	for _, name := range p.texts {
		if err := replace(filepath.Join(into, name), filepath.Join(into, name), p.Rewrite); err != nil {
			return nil, err
		}
	}
	for _, name := range drift.BytecodeOf(into, p.texts) {
		if err := os.Remove(filepath.Join(into, name)); err != nil {
			return nil, err
		}
	}
	return p.reseal(ctx, into, sealed, slices.Concat(p.links, p.texts, fromConda))
}

// copyAll fails where tree.Copy would pass over a file, since the original is going to be deleted.
func (p *Plan) copyAll(ctx context.Context, into string) error {
	info, err := os.Stat(p.From)
	if err != nil {
		return err
	}
	if err := errors.Join(os.Mkdir(into, info.Mode().Perm()), tree.Copy(ctx, p.From, into, p.all)); err != nil {
		return err
	}
	for _, name := range p.all {
		original := filepath.Join(p.From, name)
		info, err := os.Lstat(original)
		if err == nil && info.IsDir() {
			_, err = os.ReadDir(original)
		} else if err == nil && info.Mode().IsRegular() {
			_, err = os.Lstat(filepath.Join(into, name))
		}
		if err != nil && !drift.Disposable(name) {
			return fmt.Errorf("%s cannot be copied: it is gone, or may not be read", original)
		}
	}
	return nil
}

// replace gives a file new content, and keeps its mode, which may forbid writing.
func replace(path, source string, change func([]byte) []byte) error {
	info, statErr := os.Stat(path)
	content, readErr := os.ReadFile(source)
	if err := errors.Join(statErr, readErr); err != nil {
		return err
	}
	return errors.Join(os.Remove(path), os.WriteFile(path, change(content), 0o600), os.Chmod(path, info.Mode().Perm()))
}

// reseal describes the changed files anew. One that was not as sealed keeps its old description,
// so that it still shows as damaged, or as the user's.
func (p *Plan) reseal(ctx context.Context, folder string, sealed *manifest.Manifest, changed []string) (*manifest.Manifest, error) {
	isChanged := map[string]bool{}
	for _, name := range changed {
		isChanged[name] = true
	}
	next := *sealed
	next.Packages = slices.Clone(sealed.Packages)
	for i := range next.Packages {
		files := slices.Clone(next.Packages[i].Files)
		next.Packages[i].Files = files
		for at, file := range files {
			if !isChanged[file.Path] || file.SHA256 == "" && file.Link == "" {
				continue
			}
			damage, err := pyenv.Verify(ctx, p.From, []pyenv.Package{{Files: []pyenv.File{file}}}, true)
			if err != nil {
				return nil, err
			} else if len(damage) > 0 {
				continue
			}
			again, err := manifest.Seal(ctx, folder, []pyenv.Package{{Files: []pyenv.File{{Path: file.Path}}}})
			if err != nil {
				return nil, err
			}
			files[at] = again[0].Files[0]
		}
	}
	return &next, nil
}
