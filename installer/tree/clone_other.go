//go:build !darwin

package tree

import "errors"

// clone is not needed on Linux, where io.Copy clones if the file system can.
func clone(_, _ string) error { return errors.ErrUnsupported }
