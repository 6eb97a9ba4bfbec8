// Package pack is one file with all that an environment needs: a plain tar of its exported lock,
// and then of its archives. Each entry is named by its SHA-256, and no name is ever used as a path.
package pack

import (
	"archive/tar"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"

	"metalready/installer/exported"
	"metalready/installer/store"
	"metalready/probes/base/plainfile"
	"metalready/probes/base/progress"
	"metalready/probes/base/stored"
	"metalready/probes/model/lockfile"
)

// Extension ends the name that the app gives a pack. Any other does as well.
const Extension = ".metalpack"

// A pack begins with its first entry's name, and so with these. The folder has the format's version.
const (
	magic  = "metalready-pack-"
	folder = magic + "1/"
)

// Looks reports whether a file seems meant as a pack, sound or not.
func Looks(path string) bool {
	start, _ := plainfile.Start(path, int64(len(magic)))
	return string(start) == magic
}

// Write streams a pack of files that the store holds.
func Write(ctx context.Context, to io.Writer, env *exported.Env, files []lockfile.File, from store.Store, sink progress.Sink) error {
	lock, err := stored.Encode(env)
	if err != nil {
		return err
	}
	archive := tar.NewWriter(to)
	if err := begin(archive, fmt.Sprintf("%x.json", sha256.Sum256(lock)), int64(len(lock))); err != nil {
		return err
	}
	if _, err := archive.Write(lock); err != nil {
		return err
	}
	files = Distinct(files)
	meter := &meter{ctx: ctx, sink: sink, Transfer: progress.Transfer{Total: lockfile.Size(files)}}
	for _, file := range files {
		if err := begin(archive, file.SHA256, file.Size); err != nil {
			return err
		}
		content, err := os.Open(from.Path(file.SHA256))
		if err != nil {
			return err
		}
		err = meter.copy(archive, content, file)
		if content.Close(); err != nil {
			return err
		}
	}
	return archive.Close()
}

func begin(archive *tar.Writer, name string, size int64) error {
	return archive.WriteHeader(&tar.Header{Name: folder + name, Size: size, Mode: 0o644, Format: tar.FormatGNU})
}

// Distinct has each file once: an environment shares some with Miniforge.
func Distinct(files []lockfile.File) (distinct []lockfile.File) {
	seen := map[string]bool{}
	for _, file := range files {
		if !seen[file.SHA256] {
			seen[file.SHA256], distinct = true, append(distinct, file)
		}
	}
	return distinct
}

// meter is a writer that counts, and that stops a copy which is cancelled.
type meter struct {
	progress.Transfer
	ctx  context.Context
	sink progress.Sink
}

func (m *meter) Write(data []byte) (int, error) {
	m.Done += int64(len(data))
	m.sink(m.Transfer)
	return len(data), context.Cause(m.ctx)
}

// alteredError is a file whose bytes are not the locked ones.
type alteredError struct{ name, expected, actual string }

func (e *alteredError) Error() string {
	return fmt.Sprintf("%s was altered: expected SHA-256 %s, got %s", e.name, e.expected, e.actual)
}

// copy hashes a file as it passes.
func (m *meter) copy(to io.Writer, from io.Reader, file lockfile.File) error {
	hash := sha256.New()
	if _, err := io.CopyBuffer(io.MultiWriter(to, hash, m), io.LimitReader(from, file.Size), make([]byte, 256<<10)); err != nil {
		return err
	}
	if actual := fmt.Sprintf("%x", hash.Sum(nil)); actual != file.SHA256 {
		return &alteredError{file.File, file.SHA256, actual}
	}
	return nil
}
