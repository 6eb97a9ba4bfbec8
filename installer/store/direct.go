package store

import (
	"context"

	"metalready/probes/base/child"
	"metalready/probes/network"
)

// Direct is an item that comes from one fixed address, by the system's route.
func Direct(run child.Runner, name, address, sha256 string, size int64) Item {
	return Item{Name: name, SHA256: sha256, Size: size, Locate: func(ctx context.Context) (Location, error) {
		route, err := network.SystemRoute(ctx, run)
		return Location{Client: route.Reaching(address).Client(), URLs: []string{address}}, err
	}}
}
