// Package requirements reads pip's requirements files. It runs none of a project's code.
package requirements

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"metalready/probes/model/spec"
	"metalready/probes/plaintext"
)

const (
	maxBytes = 4 << 20
	maxDepth = 10
)

// Line is one package that a file asks for.
type Line struct {
	spec.Request
	Marker string
}

// File is what a requirements file and those that it includes ask for.
type File struct {
	Lines  []Line
	Unused []string // where each line is that only pip acts on, such as an index
}

var (
	comment = regexp.MustCompile(`(^|\s)#.*`)
	hashes  = regexp.MustCompile(`\s+--hash[= ]\S+`)
	option  = regexp.MustCompile(`^(--[a-z-]+|-[a-z])[\s=]*(.*)$`)
)

// Read reads a file. Its error names every line that could not be read.
func Read(path string) (*File, error) {
	file := &File{}
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	return file, file.read(path, 0)
}

func (f *File) read(path string, depth int) error {
	switch info, err := os.Stat(path); {
	case err != nil || !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a file that can be read", path)
	case info.Size() > maxBytes:
		return fmt.Errorf("%s is over %d MB, which no list of packages is", path, maxBytes>>20)
	case depth > maxDepth:
		return fmt.Errorf("%s includes itself, or is over %d includes deep", path, maxDepth)
	}
	source, err := os.Open(path)
	if err != nil {
		return err
	}
	defer source.Close()
	data, err := io.ReadAll(plaintext.Decode(source))
	errs := []error{err}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ").Replace(string(data))
	var line string
	for i, part := range strings.Split(text+"\n", "\n") {
		part, continued := strings.CutSuffix(strings.TrimRight(comment.ReplaceAllString(part, ""), " \t"), `\`)
		if line += part; continued {
			continue
		}
		where := fmt.Sprintf("%s, line %d", filepath.Base(path), i+1)
		if err := f.readLine(strings.TrimSpace(hashes.ReplaceAllString(line, "")), where, filepath.Dir(path), depth); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", where, err))
			if depth > 0 {
				break // or a file that includes itself twice would take a thousand readings
			}
		}
		line = ""
	}
	return errors.Join(errs...)
}

func (f *File) readLine(line, where, dir string, depth int) error {
	editable := false
	if match := option.FindStringSubmatch(line); match != nil {
		switch line = strings.Trim(match[2], `"'`); match[1] {
		case "-r", "--requirement":
			if !filepath.IsAbs(line) {
				line = filepath.Join(dir, line)
			}
			return f.read(line, depth+1)
		case "-e", "--editable":
			editable = true
		default:
			f.Unused = append(f.Unused, fmt.Sprintf("%s (%s)", match[1], where))
			return nil
		}
	} else if line == "" {
		return nil
	}
	request, marker, err := spec.ParsePip(line, dir, editable)
	if err == nil {
		f.Lines = append(f.Lines, Line{request, marker})
	}
	return err
}
