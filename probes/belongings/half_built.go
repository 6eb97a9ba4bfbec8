package belongings

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"metalready/probes/base/plainfile"
	"metalready/probes/drift"
	"metalready/probes/model/manifest"
	"metalready/probes/pyenv"
)

// InHalfBuilt gives what was saved into a folder that installers were filling. They may have
// been cut off before they recorded their files, so it also looks in scratch, where they unpack.
func InHalfBuilt(folder, scratch string) *Found {
	env := pyenv.Read(folder)
	recorded, sealed := pathsOf(env.Packages), manifestIn(folder)
	for _, name := range Generated(env) {
		recorded[name] = true
	}
	seal, sealErr := os.Lstat(filepath.Join(folder, manifest.OwnCopy))
	sizes := map[string]int64{}
	for _, pkg := range sealed.Packages {
		for _, file := range pkg.Files {
			sizes[file.Path] = file.Size
		}
	}
	unpacked := sync.OnceValue(func() map[string]bool {
		return likenessesIn(folder, scratch, filepath.Join(scratch, "pkgs"), filepath.Join(folder, "pkgs"))
	})
	found := Except(folder, func(name string) bool {
		info, err := os.Lstat(filepath.Join(folder, name))
		if err != nil {
			return true
		}
		if ours, known := ownFile(folder, name, sealed); known {
			return ours || sealErr != nil && path.Dir(name) == "conda-meta" // conda's own lines are there until the seal
		}
		if size, listed := sizes[name]; listed {
			// The clock is coarse, so within the seal's own tick the size decides.
			return info.ModTime().Before(seal.ModTime()) || info.ModTime().Equal(seal.ModTime()) && (size == pyenv.UnknownSize || size == info.Size())
		}
		if recorded[name] || ofBase(folder, name) || neverWritten(name, info) {
			return true
		}
		if sealErr != nil && isLauncher(folder, name) {
			return true
		}
		byFolder, bySize := likenesses(name, info)
		return sealErr != nil && !strings.HasPrefix(name, "pkgs/") && (ofInstallers.MatchString(name) || unpacked()[byFolder] || unpacked()[bySize])
	})
	found.sealed = sealed
	return found
}

// neverWritten is true of what a power cut leaves of an installed file: its name. The records
// that would vouch for it are empty too.
func neverWritten(name string, info fs.FileInfo) bool {
	top, _, _ := strings.Cut(name, "/")
	return info.Size() == 0 && info.Mode().IsRegular() && IsPackageFolder(top)
}

// launcherEnd closes each script that uv makes for a package's command.
var launcherEnd = regexp.MustCompile(`\n {8}sys\.argv\[0\] = sys\.argv\[0\]\[:-4\]\n {4}sys\.exit\([\w.]+\(\)\)\n$`)

// isLauncher knows such a script by its text, since it may outlast the list that it was made from.
func isLauncher(folder, name string) bool {
	if path.Dir(name) != "bin" {
		return false
	}
	text, _ := plainfile.Read(filepath.Join(folder, name), 4<<10)
	return launcherEnd.Match(text)
}

// Generated lists what the scripts of conda's packages wrote into a folder that conda has just
// filled, such as graphviz's list of plug-ins. They run before the last record is written.
func Generated(env *pyenv.Env) []string {
	var linked time.Time
	hasScripts := false
	for _, pkg := range env.Packages {
		if info, err := os.Stat(filepath.Join(env.Prefix, pkg.Metadata)); err == nil && pkg.Manager == pyenv.Conda && info.ModTime().After(linked) {
			linked = info.ModTime()
		}
		hasScripts = hasScripts || slices.ContainsFunc(pkg.Files, func(f pyenv.File) bool { return strings.HasSuffix(f.Path, "-post-link.sh") })
	}
	if !hasScripts {
		return nil
	}
	return slices.DeleteFunc(drift.Unowned(env.Prefix, env.Packages), func(name string) bool {
		top, _, _ := strings.Cut(name, "/")
		info, err := os.Lstat(filepath.Join(env.Prefix, name))
		return err != nil || info.ModTime().After(linked) || !IsPackageFolder(top) && name != ".messages.txt"
	})
}

// ofInstallers matches what is written during an installation and comes from no archive.
var ofInstallers = regexp.MustCompile(`(^|/)(\.tmp\w+|\.lock|_metalready_(guard|defaults)\.py|metalready-(guard|defaults|openmp|variables|project|cpp)\.pth)$|^conda-meta/[^/]+\.(json|lock)$|` +
	`\.dist-info/(INSTALLER|REQUESTED|RECORD|METADATA|direct_url\.json|uv_\w+\.json)$|^\.metalready/(lock\.json|constraints\.txt|openmp/.*)$`)

// likenesses gives two keys, of which an installed file shares at least one with its unpacked
// original: installing moves a wheel's top-level files, and rewrites some of conda's.
func likenesses(name string, info fs.FileInfo) (byFolder, bySize string) {
	return path.Base(path.Dir(name)) + "/" + path.Base(name), path.Base(name) + "\x00" + strconv.FormatInt(info.Size(), 10)
}

func likenessesIn(except string, roots ...string) map[string]bool {
	keys := map[string]bool{}
	for _, root := range roots {
		drift.Walk(root, func(name string, entry fs.DirEntry) {
			info, err := entry.Info()
			if err != nil || root != filepath.Join(except, "pkgs") && strings.HasPrefix(filepath.Join(root, name), except+"/") {
				return
			}
			byFolder, bySize := likenesses(name, info)
			keys[byFolder], keys[bySize] = true, true
			for _, command := range commandsIn(filepath.Join(root, name)) {
				keys["bin/"+command] = true
			}
		})
	}
	return keys
}

// commandsIn gives the names of the scripts that an installer makes from a file of entry points.
func commandsIn(file string) (commands []string) {
	if !strings.HasSuffix(file, "/entry_points.txt") && !strings.HasSuffix(file, "/info/link.json") {
		return nil
	}
	text, _ := readSmall(file)
	for line := range strings.Lines(text) {
		if command, _, ok := strings.Cut(line, "="); ok {
			commands = append(commands, strings.Trim(command, " \t\""))
		}
	}
	return commands
}
