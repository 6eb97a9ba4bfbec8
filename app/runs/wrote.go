package runs

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"metalready/probes/base/plainfile"
	"metalready/probes/pyenv"
)

// A project may hold a data set of a million files, so the search is bounded.
const (
	mostEntriesRead = 50_000
	mostFilesListed = 200
	largeFolder     = 2000
)

// notThePrograms are written by Finder and by the shell around MetalReady.
var notThePrograms = []string{".DS_Store", "nohup.out"}

// filesWrittenSince lists the project's files that have changed while the run went on,
// but for a notebook's copy, which the report names apart.
func (r running) filesWrittenSince(started time.Time, notebookCopy string) []string {
	copyInfo, _ := os.Stat(notebookCopy)
	root := r.projectFolder()
	// A walk of the home folder would have macOS ask for Documents, Photos and the rest.
	goesDeep := !plainfile.Within(root, r.UserHome)
	var written []string
	budget := mostEntriesRead
	for folders := []string{root}; len(folders) > 0 && budget > 0 && len(written) < mostFilesListed; folders = folders[1:] {
		entries, _ := os.ReadDir(folders[0])
		if len(entries) > largeFolder && !isChangedSince(folders[0], started) {
			continue // a data set, to which nothing has been added
		}
		budget -= len(entries)
		for _, entry := range entries[:min(len(entries), mostEntriesRead)] {
			path := filepath.Join(folders[0], entry.Name())
			switch {
			case entry.IsDir() && goesDeep && r.isProjectsOwn(path):
				folders = append(folders, path)
			case entry.Type().IsRegular() && !slices.Contains(notThePrograms, entry.Name()) && isChangedSince(path, started) && !isSameFile(entry, copyInfo):
				written = append(written, path)
			}
		}
	}
	slices.Sort(written)
	return written[:min(len(written), mostFilesListed)]
}

func isSameFile(entry os.DirEntry, other os.FileInfo) bool {
	info, err := entry.Info()
	return err == nil && os.SameFile(info, other)
}

func isChangedSince(path string, moment time.Time) bool {
	info, err := os.Lstat(path)
	return err == nil && info.ModTime().After(moment) && info.ModTime().Before(time.Now().Add(time.Minute))
}

func (r running) isProjectsOwn(folder string) bool {
	name := filepath.Base(folder)
	isTools := strings.HasPrefix(name, ".") || name == "__pycache__" || name == "node_modules"
	return !isTools && folder != string(r.State) && !pyenv.IsEnv(folder)
}
