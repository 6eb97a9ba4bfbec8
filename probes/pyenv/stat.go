package pyenv

import (
	"path"
	"time"

	"golang.org/x/sys/unix"
)

// Period is a span of files' change times, in nanoseconds. The system sets that time at each write,
// and no program can set it back. So a file whose time lies in its package's period is as it was installed.
type Period struct {
	From int64 `json:"from"`
	To   int64 `json:"to"`
}

// Include widens the period to a file's time. The clock for files moves in ticks, so a time that
// the next write could get too is left out, and so is that of a disk with very long ticks.
func (p *Period) Include(stat *unix.Stat_t) {
	const tick = 10 * time.Millisecond
	changed := stat.Ctim.Nano()
	if changed%int64(tick) == 0 || time.Since(time.Unix(0, changed)) < 2*tick {
		return
	}
	if p.From == 0 || changed < p.From {
		p.From = changed
	}
	p.To = max(p.To, changed)
}

func (p Period) holds(stat *unix.Stat_t) bool {
	return p.From != 0 && p.From <= stat.Ctim.Nano() && stat.Ctim.Nano() <= p.To
}

// Statter looks at an environment's files from their own folder, which it keeps open. By their whole
// paths it would take twice as long. It is not safe for concurrent use.
type Statter struct {
	Prefix string
	folder string
	opened int
	isOpen bool
}

// Lstat describes a file, and not what it links to.
func (s *Statter) Lstat(name string, stat *unix.Stat_t) error {
	folder, file := path.Split(name)
	if folder != s.folder {
		s.Close()
		opened, err := unix.Open(s.Prefix+"/"+folder, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
		s.folder, s.opened, s.isOpen = folder, opened, err == nil
	}
	if !s.isOpen { // a folder that may not be listed can still be passed through
		return unix.Lstat(s.Prefix+"/"+name, stat)
	}
	return unix.Fstatat(s.opened, file, stat, unix.AT_SYMLINK_NOFOLLOW)
}

// Close lets go of the folder.
func (s *Statter) Close() {
	if s.isOpen {
		_ = unix.Close(s.opened)
	}
	s.isOpen = false
}
