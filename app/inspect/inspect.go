// Package inspect holds the workflows that only look: detect, doctor, check, explain and the
// bundle. None of them writes to an environment or its record.
package inspect

import (
	"cmp"
	"errors"
	"os"

	"metalready/app/home"
	"metalready/assets"
)

// Inspector is safe for concurrent use.
type Inspector struct {
	*home.Home
	Dataset Dataset
}

// Dataset is the archive that the whole sample trains on.
type Dataset struct {
	Name, URL, SHA256 string
	Size              int64
}

// New makes the inspector of the current user. It reads and writes nothing of theirs yet.
func New() (*Inspector, error) {
	h, err := home.New()
	e := &Inspector{Home: h}
	err = errors.Join(err, assets.DecodeTOML("cifar100.toml", &e.Dataset))
	e.Dataset.URL = cmp.Or(os.Getenv("METALREADY_CIFAR_MIRROR"), e.Dataset.URL)
	return e, err
}
