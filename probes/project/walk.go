package project

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"metalready/probes/base/plainfile"
)

// skipped names folders that hold nothing of the project's own. So do hidden ones.
var skipped = []string{"node_modules", "site-packages", "dist-packages", "__pycache__", "__pypackages__", "__MACOSX",
	"checkpoints", "wandb", "mlruns", "lightning_logs"}

// walk lists the folder's files, those nearer the top first. It follows no link to a folder.
// A file that is only in iCloud is listed under its own name.
func (r *reader) walk() (files []string, err error) {
	entriesLeft := MaxEntries
	for queue := []string{r.Folder}; len(queue) > 0 && entriesLeft > 0; queue = queue[1:] {
		dir := queue[0]
		entries, err := listFolder(dir, entriesLeft, dir == r.Folder)
		if err != nil && dir == r.Folder {
			return nil, err
		} else if err != nil {
			r.noteGap("The folder %s %v.", r.nameOf(dir), whyNot(dir, err))
		}
		entriesLeft -= len(entries)
		if entriesLeft <= 0 {
			r.noteGap("The folder has more than %d files, and the deeper ones were not looked at.", MaxEntries)
		}
		if dir != r.Folder && slices.ContainsFunc(entries, marksEnvironment) {
			continue
		}
		for _, entry := range entries {
			name := entry.Name()
			switch path := filepath.Join(dir, name); {
			case evicted(path) != "" && name[1] != '.':
				if _, err := os.Lstat(evicted(path)); err != nil {
					files = append(files, evicted(path))
				}
			case name[0] == '.' && name != ".binder":
			case entry.IsDir():
				if !slices.Contains(skipped, name) && !strings.HasSuffix(name, ".egg-info") && !strings.HasSuffix(path, "/build/lib") {
					queue = append(queue, path)
				}
			case entry.Type().IsRegular(), entry.Type() == fs.ModeSymlink && r.isOwn(path):
				files = append(files, path)
			case entry.Type() == fs.ModeSymlink:
				r.linksOut = append(r.linksOut, path)
			}
		}
	}
	return files, nil
}

func marksEnvironment(entry fs.DirEntry) bool {
	return entry.Name() == "pyvenv.cfg" || entry.Name() == "conda-meta"
}

// listFolder gives up on a folder of data: one in which a long run of names has no code.
func listFolder(dir string, limit int, whole bool) (entries []fs.DirEntry, err error) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	for more := true; more && len(entries) < limit; {
		var batch []fs.DirEntry
		batch, err = folder.ReadDir(1000)
		entries = append(entries, batch...)
		more = err == nil && (whole || slices.ContainsFunc(batch, func(e fs.DirEntry) bool { return isPython(e.Name()) }))
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return entries, err
}

var listsFolder = pattern(`(?i)^\.?(requirements?|reqs?|deps|dependencies|envs?|environments?|conda|binder|devcontainer)$`)

// folderOf gives the project's folder for files: the first one's, or another's that holds it.
func folderOf(paths []string) string {
	var folder string
	for _, path := range paths {
		dir := filepath.Dir(path)
		if parent := filepath.Dir(dir); !isCode(path) && !isPackageFile(path) && !isCatchAll(parent) {
			if strings.EqualFold(filepath.Base(parent), "requirements") {
				dir = filepath.Dir(parent)
			} else if listsFolder().MatchString(filepath.Base(dir)) {
				dir = parent
			}
		}
		if folder == "" || plainfile.Within(dir, folder) {
			folder = dir
		}
	}
	return folder
}

// HoldsAnything reports whether a folder is one where files of all kinds land, or lies above the home folder.
func HoldsAnything(folder string) bool {
	return isCatchAll(folder) || plainfile.Within(resolved(folder), resolved(homeFolder()))
}

// isCatchAll reports whether a folder is one where files of all kinds land.
func isCatchAll(folder string) bool {
	home := homeFolder()
	return slices.Contains([]string{"/", "/tmp", filepath.Clean(os.TempDir()), home,
		filepath.Join(home, "Downloads"), filepath.Join(home, "Desktop"), filepath.Join(home, "Documents")}, folder)
}
