package conda

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"metalready/installer/store"
	"metalready/probes/model/lockfile"
	"metalready/probes/sharedtest/nettest"
)

// stored puts a package with one file into a store.
func stored(t *testing.T, into store.Store, name, path string) lockfile.File {
	const content = "#!/bin/sh\n"
	source := t.TempDir()
	nettest.WriteFiles(t, source, map[string]string{
		path:              content,
		"info/files":      path + "\n",
		"info/index.json": fmt.Sprintf(`{"name": %q, "version": "1", "build": "0", "build_number": 0, "depends": [], "subdir": "linux-64"}`, name),
		"info/paths.json": fmt.Sprintf(`{"paths_version": 1, "paths": [{"_path": %q, "path_type": "hardlink", "sha256": "%x", "size_in_bytes": %d}]}`,
			path, sha256.Sum256([]byte(content)), len(content)),
	})
	file := lockfile.File{Name: name, Version: "1", Build: "0", Subdir: "linux-64", File: name + "-1-0.tar.bz2"}
	archive := filepath.Join(t.TempDir(), file.File)
	err := exec.Command("tar", "-C", source, "-cjf", archive, "info", path).Run()
	if err == nil {
		file.SHA256, file.Size, err = into.Put(archive)
	}
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func eachClient(t *testing.T, test func(t *testing.T, linker Linker, from store.Store)) {
	micromamba, err := exec.LookPath("micromamba")
	if err != nil {
		t.Skip(err)
	}
	tools := []string{micromamba}
	if !testing.Short() {
		tools = append(tools, nettest.Tool(t, "conda/bin/conda"))
	}
	for _, tool := range tools {
		t.Run(filepath.Base(tool), func(t *testing.T) {
			t.Parallel()
			from := store.Store{Dir: t.TempDir()}
			test(t, Linker{Tool: tool, Platform: "linux-64", Unpacked: Unpacked(from.CondaPackages())}, from)
		})
	}
}

func TestAnUnpackedPackageIsCopiedUntilItIsTouched(t *testing.T) {
	eachClient(t, func(t *testing.T, linker Linker, from store.Store) {
		file := stored(t, from, "a", "bin/a")
		link := func() (folders []string) {
			t.Helper()
			prefix := t.TempDir()
			if err := linker.Link(t.Context(), from, []lockfile.File{file}, prefix, t.TempDir()); err != nil {
				t.Fatal(err)
			}
			content, _ := os.ReadFile(prefix + "/bin/a")
			linked, err := os.Lstat(prefix + "/bin/a")
			if err != nil || string(content) != "#!/bin/sh\n" || !linked.Mode().IsRegular() || linked.Sys().(*syscall.Stat_t).Nlink != 1 {
				t.Fatalf("it linked %q as %+v, %v", content, linked, err)
			}
			return linker.Unpacked.foldersOf([]lockfile.File{file})[file]
		}
		folders := link()
		if len(folders) != 1 {
			t.Fatalf("it is unpacked in %v", folders)
		}
		if digest := digestOf(file, folders); digestOf(file, link()) != digest {
			t.Error("it was unpacked again")
		}
		original := folders[0] + "/bin/a"
		first, err := os.Stat(original)
		if err := errors.Join(err, os.WriteFile(original, []byte("#!/bin/xx\n"), 0o644), os.Chtimes(original, first.ModTime(), first.ModTime())); err != nil {
			t.Fatal(err)
		}
		link()
	})
}

func TestAPackageWithAScriptDoesNotStandAlone(t *testing.T) {
	eachClient(t, func(t *testing.T, linker Linker, from store.Store) {
		for name, path := range map[string]string{"plain": "bin/plain", "scripted": "bin/.scripted-post-link.sh"} {
			alone, err := linker.StandAlone(t.Context(), from, []lockfile.File{stored(t, from, name, path)}, t.TempDir())
			if err != nil || alone != (name == "plain") {
				t.Errorf("%s: %v, %v", name, alone, err)
			}
		}
	})
}
