package sources

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"metalready/installer/store"
	"metalready/probes/model/lockfile"
	"metalready/probes/network"
)

// ChannelAddress is conda-forge's public address, for packages' records. A mirror's never goes
// there, since any part of it can be a secret.
func (s *Sources) ChannelAddress() string {
	address, err := s.public()
	if err != nil {
		return network.Channel
	}
	return address
}

// Channel gives conda-forge's addresses. A channel with another name counts as a mirror if it
// has the first sample, a file of conda-forge's.
func (s *Sources) Channel(ctx context.Context, sample lockfile.File) (store.Location, error) {
	settings, err := s.conda()
	if err != nil {
		return store.Location{}, err
	}
	client := s.condaClient()
	s.mirrors.Do(func() {
		failures := make([]error, len(settings.Others))
		var group sync.WaitGroup
		for i, other := range settings.Others {
			group.Go(func() { failures[i] = offers(ctx, client, addressIn(other, sample)) })
		}
		group.Wait()
		for i, other := range settings.Others {
			if failures[i] == nil {
				s.mirrors.found = append(s.mirrors.found, other)
			} else {
				s.note(fmt.Sprintf("Your conda channel at %s is not used, since it did not hand over conda-forge's %s: %v.",
					network.HostOf(other), sample.File, failures[i]))
			}
		}
	})
	return store.Location{Client: client, URLs: slices.Concat(s.mirrors.found, settings.Mirrors)}, nil
}

func (s *Sources) locateConda(ctx context.Context, file lockfile.File) (store.Location, error) {
	location, err := s.Channel(ctx, file)
	for i, mirror := range location.URLs {
		location.URLs[i] = addressIn(mirror, file)
	}
	return location, err
}

func addressIn(channel string, file lockfile.File) string {
	return strings.TrimRight(channel, "/") + "/" + file.Subdir + "/" + file.File
}

// offers gives the reason why an address cannot be had, if any. It waits only briefly for a
// server that may well be out of reach.
func offers(ctx context.Context, client *http.Client, address string) error {
	if local, err := url.Parse(address); err == nil && local.Scheme == "file" {
		_, err := os.Stat(local.Path)
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	return store.Retry(ctx, func() error {
		response, err := store.Get(ctx, client, address, http.Header{})
		if err == nil {
			response.Body.Close()
		}
		return err
	})
}
