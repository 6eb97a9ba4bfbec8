//go:build !darwin

package machine

import "errors"

func rawSysctl(string) ([]byte, error) { return nil, errors.ErrUnsupported }
