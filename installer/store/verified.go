package store

import (
	"sync"

	"golang.org/x/sys/unix"

	"metalready/probes/pyenv"
)

// verified has the change time of each file that this process has found sound, by its path.
var verified sync.Map

// IsSound asks check, unless it has passed the file before and nothing has touched that since.
func IsSound(path string, check func() bool) bool {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil {
		return false
	}
	var now pyenv.Period
	now.Include(&stat)
	if earlier, _ := verified.Load(path); earlier == now {
		return true
	}
	isSound := check()
	if isSound && now != (pyenv.Period{}) {
		verified.Store(path, now)
	}
	return isSound
}
