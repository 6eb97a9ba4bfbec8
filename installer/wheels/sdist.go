package wheels

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"regexp"
	"strings"

	"metalready/probes/pyenv"
)

// Source is what a source archive shows without being run.
type Source struct {
	Requires []string
	Compiled bool // it has code for a compiler
}

var (
	compiledCode = regexp.MustCompile(`\.(c|cc|cpp|cxx|pyx|rs|f|f90|m|mm|cu)$`)
	notBuilt     = regexp.MustCompile(`/(tests?|docs?|examples?|benchmarks?|samples?)/`)
	compiles     = regexp.MustCompile(`ext_modules|ext-modules|cffi_modules|cythonize|maturin|mesonpy|scikit.build|setuptools.rust|build_ext|CMake`)
)

// ReadSource looks into a .tar.gz or a .zip.
func ReadSource(path string) (Source, error) {
	var source Source
	var hasCode, hasRecipe bool
	var fromEgg []string
	err := eachFile(path, func(name string, read func() []byte) {
		_, inside, _ := strings.Cut(name, "/")
		switch {
		case inside == "PKG-INFO":
			source.Requires = pyenv.ParseMetadata(read()).Requires
		case strings.HasSuffix(name, ".egg-info/requires.txt") && !notBuilt.MatchString(name):
			fromEgg = pyenv.ParseRequires(string(read()))
		case inside == "setup.py", inside == "pyproject.toml", inside == "setup.cfg":
			hasRecipe = hasRecipe || compiles.Match(read())
		case compiledCode.MatchString(name) && !notBuilt.MatchString(name):
			hasCode = true
		}
	})
	if source.Compiled = hasCode && hasRecipe; source.Requires == nil {
		source.Requires = fromEgg // older setuptools leaves them out of PKG-INFO
	}
	return source, err
}

func eachFile(path string, visit func(name string, read func() []byte)) error {
	if archive, err := zip.OpenReader(path); err == nil {
		defer archive.Close()
		for _, file := range archive.File {
			visit(file.Name, func() []byte { data, _ := readCapped(file.Open()); return data })
		}
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	plain, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	archive := tar.NewReader(plain)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		visit(header.Name, func() []byte { data, _ := readCapped(io.NopCloser(archive), nil); return data })
	}
}
