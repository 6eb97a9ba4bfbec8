package project

import (
	"cmp"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"metalready/probes/base/plainfile"
	"metalready/probes/pycode"
)

// findParts lists the subfolders that have code and a list of their own, where the top has no list.
// Those that the README speaks of come first, in its order.
func (r *reader) findParts(found []candidate, files []string) {
	for _, c := range found {
		folder := folderOf([]string{c.path})
		if !c.sound || c.audience() == forDevelopers {
			continue
		}
		if folder == r.Folder {
			r.Parts = nil
			return
		}
		if name := r.nameOf(folder); !slices.Contains(r.Parts, name) && hasCodeUnder(folder, files) {
			r.Parts = append(r.Parts, name)
		}
	}
	var readme string
	if at := slices.IndexFunc(files, r.isReadme); at >= 0 {
		readme, _ = readText(files[at]) // without it, the parts go by name
	}
	slices.SortFunc(r.Parts, func(a, b string) int {
		return cmp.Or(cmp.Compare(firstMention(readme, a), firstMention(readme, b)), strings.Compare(a, b))
	})
	if len(r.Parts) < 2 {
		r.Parts = nil
	}
}

func (r *reader) isReadme(path string) bool {
	return filepath.Dir(path) == r.Folder && strings.EqualFold(plainfile.Stem(path), "readme")
}

// firstMention looks for a folder as a path, since its name may be a word too.
func firstMention(readme, part string) int {
	name := regexp.QuoteMeta(part)
	if at := regexp.MustCompile(`(\./|\bcd |\(|` + "`)" + name + `\b|\b` + name + `/`).FindStringIndex(readme); at != nil {
		return at[0]
	}
	return math.MaxInt
}

func hasCodeUnder(folder string, files []string) bool {
	return slices.ContainsFunc(files, func(path string) bool { return isCode(path) && plainfile.Within(folder, path) })
}

// isForAnOldPart reports whether a list belongs to an earlier edition that lies beside the top's own code.
func (r *reader) isForAnOldPart(c candidate, files []string) bool {
	isTopCode := func(path string) bool { return isCode(path) && filepath.Dir(path) == r.Folder }
	return c.depth() > 0 && earlierEdition().MatchString(filepath.Dir(c.name)) && slices.ContainsFunc(files, isTopCode)
}

var earlierEdition = words(`legacy|archived?|deprecated|obsolete|previous|(first|second|1st|2nd).?ed(ition)?|v\d|tf1`)

// letTheTopSpeak takes the Keras that a project is written for from the scripts at its top and
// what they import, if those use Keras at all. A subfolder may hold an earlier edition.
func (r *reader) letTheTopSpeak(scripts []*pycode.Script, own *pycode.OwnModules) {
	byPath := map[string]*pycode.Script{}
	var main []*pycode.Script
	for _, s := range scripts {
		byPath[s.Path] = s
		if filepath.Dir(s.Path) == r.Folder {
			main = append(main, s)
		}
	}
	for i := 0; i < len(main) && len(main) < len(scripts); i++ {
		for _, path := range own.FilesImportedBy(main[i]) {
			if s := byPath[path]; s != nil && !slices.Contains(main, s) {
				main = append(main, s)
			}
		}
	}
	top := pycode.CodeOf(main, own)
	usesKeras := slices.ContainsFunc(top.Imports, func(m pycode.Module) bool {
		return pycode.Top(m.Name) == "keras" || pycode.Top(m.Name) == "tensorflow"
	})
	if usesKeras {
		r.Code.Keras2, r.Code.TensorFlow1, r.Code.KerasBackend = top.Keras2, top.TensorFlow1, top.KerasBackend
	}
}

// isOutvoted reports whether a subfolder's script asks for a package that one at the top has asked for.
func (r *reader) isOutvoted(line Line, script *pycode.Script) bool {
	if !line.isPackage() || line.Name == "" {
		return false
	}
	if filepath.Dir(script.Path) == r.Folder {
		r.askedAtTop[line.Name] = true
		return false
	}
	return r.askedAtTop[line.Name]
}

// PartOf gives the folder of a project's part, which may be any subfolder.
func PartOf(folder, part string) (path string, found bool) {
	path = filepath.Join(folder, part)
	info, err := os.Stat(path)
	return path, filepath.IsLocal(part) && err == nil && info.IsDir()
}
