package sources

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
)

// AtOnce is how many pages are fetched together.
const AtOnce = 32

// Basis is what a solver's answer rests on: a digest of each package's files, by its name.
type Basis map[string]string

// Identity words where names are looked up. It has logins, so it is only for the memo's questions.
func (s *Sources) Identity() (places []string, err error) {
	users, err := s.pipSources()
	for _, from := range users {
		places = append(places, fmt.Sprint(from))
	}
	for _, own := range s.project.Sources {
		places = append(places, own.Address)
	}
	return places, err
}

// listing is a package's files as the relay serves them. It stays the same, so that a file is known by its place in it.
type listing struct {
	links  []link
	digest func() string
}

// listing fails only if no source has the package, and one could not be asked.
func (s *Sources) listing(ctx context.Context, name string) (listing, error) {
	if known, found := s.relay.listed.Load(name); found {
		return known.(listing), nil
	}
	links, err := s.links(ctx, name)
	if len(links) == 0 && err != nil || ctx.Err() != nil {
		return listing{}, cmp.Or(err, context.Cause(ctx))
	}
	first, _ := s.relay.listed.LoadOrStore(name, listing{links, sync.OnceValue(func() string { return digestOf(links) })})
	return first.(listing), nil
}

// Basis covers all that has been listed. It is nil if a wheel there has no hash, and so might change unseen.
func (s *Sources) Basis() Basis {
	basis := Basis{}
	for name, listed := range s.relay.listed.Range {
		digest := listed.(listing).digest()
		if digest == "" {
			return nil
		}
		basis[name.(string)] = digest
	}
	return basis
}

var errChanged = errors.New("the package's files have changed")

// Holds reports whether the sources list the same files now.
func (s *Sources) Holds(ctx context.Context, basis Basis) bool {
	var group errgroup.Group
	group.SetLimit(AtOnce)
	for name, digest := range basis {
		group.Go(func() error {
			listed, err := s.listing(ctx, name)
			if err == nil && listed.digest() != digest {
				return errChanged
			}
			return err
		})
	}
	return group.Wait() == nil
}

// digestOf leaves out the addresses, which may be signed anew each time. It is "" if a wheel has no SHA-256.
func digestOf(links []link) string {
	sum := sha256.New()
	var line []byte
	for _, l := range links {
		if l.isWheel() && !strings.HasPrefix(l.hash, "sha256=") {
			return ""
		}
		line = line[:0]
		for _, field := range []string{l.file, l.hash, l.requiresPython, strconv.FormatBool(l.yanked)} {
			line = append(append(line, field...), 0)
		}
		sum.Write(line)
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}
