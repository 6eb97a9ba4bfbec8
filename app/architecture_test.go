package app_test

import (
	"errors"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestImportsPointOneWay(t *testing.T) {
	layers := []string{"assets", "probes", "installer", "app"}
	for rank, layer := range layers {
		err := filepath.WalkDir(filepath.Join("..", layer), func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".go") {
				return err
			}
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
			if err != nil {
				return err
			}
			isWindow := strings.Contains(path, "/gui/") || strings.Contains(path, "/metalready-app/") || strings.Contains(path, "window/")
			for _, spec := range file.Imports {
				imported, _ := strconv.Unquote(spec.Path.Value)
				if parts := strings.Split(imported, "/"); parts[0] == "metalready" && slices.Index(layers, parts[1]) > rank {
					t.Errorf("%s imports %s, which is above it", path, imported)
				}
				if imported == "metalready/app/e2e/rehearsal" && !strings.Contains(path, "/e2e/") {
					t.Errorf("%s imports the stand-in GPU, which is for tests", path)
				}
				if strings.HasPrefix(imported, "fyne.io/") && !isWindow {
					t.Errorf("%s imports Fyne", path)
				}
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

// gopsutil's own choice crashes before main on M5 Pro and Max, which no Linux test can see.
func TestGoM1cpuIsHeld(t *testing.T) {
	mod, _ := os.ReadFile("../go.mod")
	if !strings.Contains(string(mod), "github.com/shoenig/go-m1cpu v0.2.4") {
		t.Error("go.mod must hold github.com/shoenig/go-m1cpu at v0.2.4")
	}
}

func TestEachFindingIDIsDeclaredOnce(t *testing.T) {
	declared := map[string]bool{}
	ids, err := os.ReadFile("../probes/model/report/ids.go")
	for _, id := range regexp.MustCompile(`"[a-z-]+"`).FindAllString(string(ids), -1) {
		if declared[id] {
			t.Errorf("%s is declared twice", id)
		}
		declared[id] = true
	}
	spelled := regexp.MustCompile(`(Broken|Risky|NewProblem)\("|Finding\{\s*ID: "`)
	for _, layer := range []string{"probes", "installer", "app"} {
		err = errors.Join(err, filepath.WalkDir(filepath.Join("..", layer), func(path string, _ fs.DirEntry, err error) error {
			if source, _ := os.ReadFile(path); strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") && spelled.Match(source) {
				t.Errorf("%s spells a finding's id out; declare it in ids.go", path)
			}
			return err
		}))
	}
	if err != nil || len(declared) == 0 {
		t.Error(err)
	}
}
