package pack

import (
	"archive/tar"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"metalready/installer/exported"
	"metalready/installer/store"
	"metalready/probes/base/plainfile"
	"metalready/probes/base/progress"
	"metalready/probes/base/stored"
	"metalready/probes/model/lockfile"
)

const maxEntries = 5000

var (
	entryName   = regexp.MustCompile(`^` + folder + `([0-9a-f]{64})(\.json)?$`)
	errCutShort = errors.New("it is cut short, as after a copy or download that did not finish")
)

// Pack is a stranger's pack, whose lock and list of entries have been read.
type Pack struct {
	Env     *exported.Env
	path    string
	entries map[string]entry // by SHA-256
}

// entry is where a file's bytes are.
type entry struct{ start, size int64 }

// Open reads the lock, and makes sure that the pack has all of its packages. It hashes none of them.
func Open(path string) (*Pack, error) {
	p := &Pack{path: path, entries: map[string]entry{}}
	if err := p.list(); err != nil {
		return nil, exported.Unusable(path, err)
	}
	for _, file := range p.Env.Packages() {
		if !p.Has(file) {
			return nil, exported.Unusable(path, fmt.Errorf("it lacks %s", file.File))
		}
	}
	return p, nil
}

// Has reports whether the pack claims to hold a file.
func (p *Pack) Has(file lockfile.File) bool { return p.entries[file.SHA256].size == file.Size }

func (p *Pack) list() error {
	file, err := plainfile.Open(p.path)
	if err != nil {
		return err
	}
	defer file.Close()
	if !Looks(p.path) {
		return errors.New("it is not a pack of MetalReady's")
	}
	archive := tar.NewReader(file)
	for end := int64(0); ; {
		header, err := archive.Next()
		start, seekErr := file.Seek(0, io.SeekCurrent)
		switch {
		case err == io.EOF && p.Env != nil && start-end >= 1024: // a tar ends with two empty blocks
			return nil
		case err == io.EOF || errors.Is(err, io.ErrUnexpectedEOF):
			return errCutShort
		case err != nil || seekErr != nil:
			return fmt.Errorf("it is damaged: %w", cmp.Or(err, seekErr))
		case p.Env == nil && !strings.HasPrefix(header.Name, folder):
			return stored.ErrNewer
		}
		if end = start + header.Size; len(p.entries) == maxEntries {
			return fmt.Errorf("it has more than %d files", maxEntries)
		}
		if err := p.take(header, start, archive); err != nil {
			return err
		}
	}
}

// take accepts the lock first, and then each file once.
func (p *Pack) take(header *tar.Header, start int64, content io.Reader) error {
	name := entryName.FindStringSubmatch(header.Name)
	plain := header.Typeflag == tar.TypeReg && len(header.PAXRecords) == 0 && header.Size > 0
	if name == nil || !plain || (name[2] != "") != (p.Env == nil) || p.entries[name[1]].size > 0 {
		return fmt.Errorf("it holds %q, which does not belong in a pack", header.Name)
	}
	if p.Env != nil {
		p.entries[name[1]] = entry{start, header.Size}
		return nil
	}
	lock, err := io.ReadAll(io.LimitReader(content, exported.MaxBytes))
	if err != nil {
		return errCutShort
	}
	if fmt.Sprintf("%x", sha256.Sum256(lock)) != name[1] {
		return errors.New("its list of packages was altered, or is too large")
	}
	p.Env, err = exported.Parse(lock)
	return err
}

// Unload puts those of the files that the pack has into the store: all of them, or after any
// fault none. Their hashes are the caller's, so a pack cannot vouch for itself.
func (p *Pack) Unload(ctx context.Context, files []lockfile.File, into store.Store, sink progress.Sink) error {
	source, err := plainfile.Open(p.path)
	if err != nil {
		return exported.Unusable(p.path, err)
	}
	defer source.Close()
	files = slices.DeleteFunc(Distinct(files), func(f lockfile.File) bool { return !p.Has(f) })
	meter := &meter{ctx: ctx, sink: sink, Transfer: progress.Transfer{Total: lockfile.Size(files)}}
	delivery := into.Deliver()
	defer delivery.Abandon()
	for _, file := range files {
		content := io.NewSectionReader(source, p.entries[file.SHA256].start, file.Size)
		err := delivery.Add(file.SHA256, func(to *os.File) error { return meter.copy(to, content, file) })
		if _, altered := errors.AsType[*alteredError](err); altered {
			return exported.Unusable(p.path, err)
		} else if err != nil {
			return err
		}
	}
	return delivery.Commit()
}
