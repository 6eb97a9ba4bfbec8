// Package listing reads whole trees of files on every core, without following links.
package listing

import (
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
)

// Entry is a file, a link, or a folder that is empty or cannot be read.
type Entry struct {
	Path string // relative to the root
	fs.FileInfo
}

// Of lists what is below root, in the order of the names in each folder. A missing root has nothing.
func Of(root string) []Entry {
	l := lister{root: root, spare: make(chan struct{}, 2*runtime.NumCPU())}
	return l.read("").flatten(nil)
}

type lister struct {
	root  string
	spare chan struct{} // has an element for each goroutine at work
}

type folder struct {
	name    string
	entries []fs.FileInfo
	inner   []*folder // beside each entry that is a folder
}

func (l lister) read(name string) *folder {
	f := &folder{name: name}
	if opened, err := os.OpenFile(l.root+"/"+name, os.O_RDONLY|syscall.O_DIRECTORY, 0); err == nil {
		f.entries, _ = opened.Readdir(-1)
		opened.Close()
	}
	slices.SortFunc(f.entries, func(a, b fs.FileInfo) int { return strings.Compare(a.Name(), b.Name()) })
	f.inner = make([]*folder, len(f.entries))
	var others sync.WaitGroup
	for i, entry := range f.entries {
		if !entry.IsDir() {
			continue
		}
		descend := func() { f.inner[i] = l.read(path.Join(name, entry.Name())) }
		select {
		case l.spare <- struct{}{}:
			others.Go(func() {
				descend()
				<-l.spare
			})
		default:
			descend()
		}
	}
	others.Wait()
	return f
}

func (f *folder) flatten(all []Entry) []Entry {
	for i, entry := range f.entries {
		if inner := f.inner[i]; inner != nil && len(inner.entries) > 0 {
			all = inner.flatten(all)
		} else {
			all = append(all, Entry{path.Join(f.name, entry.Name()), entry})
		}
	}
	return all
}
