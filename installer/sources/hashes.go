package sources

import (
	"context"
	"crypto/sha256"
	"crypto/sha512"
	"fmt"
	"hash"
	"io"
	"regexp"
	"slices"
	"strings"

	"metalready/installer/store"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/report"
	"metalready/probes/pep508"
)

// algorithms are those that pip accepts. A weaker hash proves nothing.
var algorithms = map[string]func() hash.Hash{"sha256": sha256.New, "sha384": sha512.New384, "sha512": sha512.New}

// Strong keeps the hashes, given as ALGORITHM:HEX, that a file can be held to.
func Strong(hashes []string) []string {
	return slices.DeleteFunc(slices.Clone(hashes), func(hash string) bool {
		return !strongHash.MatchString(hash)
	})
}

var strongHash = regexp.MustCompile(`^sha(256|384|512):[0-9a-zA-Z]+$`)

// HashOf gives the hash by which a locked file is known: its own, or that of the source that it is built from.
func HashOf(file lockfile.File) string {
	if file.Built {
		return "sha256:" + file.Source
	}
	return "sha256:" + file.SHA256
}

// Vouched gives the file of the same release that has one of the hashes and suits the target.
// Where the hashes are all those of the release's other files, they cannot cover the target, and
// it gives nil. Where some are of no file at all, the index has other bytes, which is an error.
func (s *Sources) Vouched(ctx context.Context, chosen lockfile.File, hashes []string, target Target) (*lockfile.File, error) {
	if slices.Contains(hashes, HashOf(chosen)) {
		return &chosen, nil
	}
	links, err := s.linksOfRelease(ctx, chosen)
	if err != nil {
		return nil, err
	}
	unexplained := slices.Clone(hashes)
	for _, link := range links {
		suits := link.isWheel() && target.Runs(link.file) || !link.isWheel() && chosen.Built
		found, err := s.identify(ctx, link, hashes, suits)
		if err != nil {
			return nil, err
		}
		before := len(unexplained)
		unexplained = slices.DeleteFunc(unexplained, func(hash string) bool { return slices.Contains(found.hashes, hash) })
		switch {
		case len(unexplained) == before || !suits:
		case link.isWheel():
			return &lockfile.File{Name: chosen.Name, Version: chosen.Version, File: link.file, Size: found.size, SHA256: found.sha256}, nil
		default:
			return &lockfile.File{Name: chosen.Name, Version: chosen.Version, Built: true, Source: found.sha256}, nil
		}
	}
	if len(unexplained) == 0 {
		return nil, nil
	}
	return nil, report.NewProblem(report.HashMismatch, fmt.Sprintf("The index has other bytes for %s %s than the project lists", chosen.Name, chosen.Version),
		"no file of that release has "+unexplained[0]+", and the one for this machine has none of the listed hashes",
		"Nothing was changed. The package may have been tampered with, or the project's list may be out of date. Ask its authors, or correct that line.")
}

// Offers reports whether a locked wheel is one of the files that its name leads to.
func (s *Sources) Offers(ctx context.Context, file lockfile.File) (bool, error) {
	links, err := s.linksOfRelease(ctx, file)
	for _, link := range links {
		if link.file != file.File {
			continue
		}
		found, err := s.identify(ctx, link, nil, false)
		if err != nil || found.sha256 == file.SHA256 {
			return err == nil, err
		}
	}
	return false, err
}

func (s *Sources) linksOfRelease(ctx context.Context, file lockfile.File) ([]link, error) {
	links, err := s.links(ctx, file.Name)
	if len(links) == 0 && err != nil {
		return nil, store.Describe(ctx, file.Name, err)
	}
	return slices.DeleteFunc(slices.Clone(links), func(l link) bool {
		name, version := l.release()
		return name != file.Name || !pep508.Meets(version, "=="+file.Version)
	}), nil
}

// identity is what tells one file from another.
type identity struct {
	sha256 string
	hashes []string // as ALGORITHM:HEX
	size   int64
}

// identify goes by the page, and reads the file only where that does not say enough. The
// download is held to the same hash later, so a page that lies gains nothing.
func (s *Sources) identify(ctx context.Context, l link, wanted []string, needsSize bool) (found identity, err error) {
	listed, isListed := strings.CutPrefix(l.hash, "sha256=")
	otherAlgorithms := slices.ContainsFunc(wanted, func(hash string) bool { return !strings.HasPrefix(hash, "sha256:") })
	if isListed && !otherAlgorithms && (l.size > 0 || !needsSize) {
		return identity{listed, []string{"sha256:" + listed}, l.size}, nil
	}
	err = s.read(ctx, l, func(body io.Reader) (err error) {
		sums, writers := map[string]hash.Hash{}, []io.Writer{}
		for name, newHash := range algorithms {
			sums[name] = newHash()
			writers = append(writers, sums[name])
		}
		found = identity{}
		found.size, err = io.Copy(io.MultiWriter(writers...), body)
		for name, sum := range sums {
			found.hashes = append(found.hashes, fmt.Sprintf("%s:%x", name, sum.Sum(nil)))
		}
		found.sha256 = fmt.Sprintf("%x", sums["sha256"].Sum(nil))
		return err
	})
	return found, err
}
