// Package bundle makes the diagnostic zip. Everything enters it through one door, which
// redacts and bounds it. Nothing is ever uploaded.
package bundle

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"metalready/probes/base/stored"
	"metalready/probes/plaintext"
)

const (
	maxFile  = 256 << 10
	maxTotal = 4 << 20
	// comment marks a zip as ours, and carries its format version.
	comment = "MetalReady diagnostic bundle, format "
)

// File is one redacted file.
type File struct{ Name, Text string }

// Bundle is the content of a zip, for the user to read before it is saved.
type Bundle struct {
	Files []File

	sources  Sources
	redactor *Redactor
	total    int
}

// New starts an empty bundle.
func New(id Identity) *Bundle { return &Bundle{redactor: NewRedactor(id)} }

// Add adds text. Of a long one, whole lines from the start and the end are kept.
func (b *Bundle) Add(name, text string) {
	if len(text) > maxFile {
		text = joinEnds(text[:maxFile/4], text[len(text)-maxFile*3/4:])
	}
	b.add(name, b.redactor.Redact(text))
}

// joinEnds drops the cut lines, since half a secret is not recognised as one.
func joinEnds(head, tail string) string {
	_, tail, _ = strings.Cut(tail, "\n")
	return head[:strings.LastIndex(head, "\n")+1] + "[… left out …]\n" + tail
}

func (b *Bundle) add(name, redacted string) {
	if b.total += len(redacted); b.total > maxTotal {
		redacted = "[left out: the bundle is full]\n"
	}
	folder, base := filepath.Split(name)
	name = folder + strings.NewReplacer("<", "", ">", "").Replace(plaintext.OneLine(b.redactor.Redact(base)))
	for slices.ContainsFunc(b.Files, func(f File) bool { return f.Name == name }) {
		name = filepath.Join(filepath.Dir(name), "_"+filepath.Base(name))
	}
	b.Files = append(b.Files, File{name, redacted})
}

// AddFile adds a file if there is one.
func (b *Bundle) AddFile(name, path string) {
	if text := readEnds(path); text != "" {
		b.Add(name, text)
	}
}

// Attach adds a file that the user has chosen.
func (b *Bundle) Attach(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return errors.New("it is not a file")
	}
	b.Add("attached/"+filepath.Base(path), readEnds(path))
	return nil
}

// readEnds reads no more of a file than is kept, or says why it cannot.
func readEnds(path string) string {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return err.Error()
	}
	defer file.Close()
	read := func(from, length int64) string {
		data, _ := io.ReadAll(plaintext.Decode(io.NewSectionReader(file, from&^1, length)))
		return strings.ReplaceAll(string(data), "\x00", "") // between the letters of a secret, they would hide it from the redactor
	}
	if info.Size() <= maxFile {
		return read(0, maxFile)
	}
	return joinEnds(read(0, maxFile/4), read(info.Size()-maxFile/2, maxFile))
}

// AddJSON adds a value, redacting each string in it, so that it stays valid JSON.
func (b *Bundle) AddJSON(name string, value any) error {
	plain, err := asPlainJSON(value)
	if err != nil {
		return err
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	err = encoder.Encode(mapStrings(plain, b.redactor.Redact))
	b.add(name, text.String())
	return err
}

// asPlainJSON gives a value as maps, lists, strings and numbers.
func asPlainJSON(value any) (plain any, err error) {
	data, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	err = decoder.Decode(&plain)
	return plain, err
}

func mapStrings(plain any, change func(string) string) any {
	switch value := plain.(type) {
	case string:
		return change(value)
	case []any:
		for i := range value {
			value[i] = mapStrings(value[i], change)
		}
	case map[string]any:
		for key := range value {
			value[key] = mapStrings(value[key], change)
		}
	}
	return plain
}

// WriteZip writes the bundle.
func (b *Bundle) WriteZip(to io.Writer) error {
	archive := zip.NewWriter(to)
	for _, file := range b.Files {
		entry, err := archive.CreateHeader(&zip.FileHeader{Name: file.Name, Method: zip.Deflate, Modified: time.Now().UTC()})
		if err != nil {
			return err
		}
		if _, err := io.WriteString(entry, file.Text); err != nil {
			return err
		}
	}
	if err := archive.SetComment(fmt.Sprint(comment, stored.Format)); err != nil {
		return err
	}
	return archive.Close()
}

// Save writes the zip in one step.
func (b *Bundle) Save(path string) error {
	var data bytes.Buffer
	if err := b.WriteZip(&data); err != nil {
		return err
	}
	return stored.WriteBytes(path, data.Bytes())
}

// IsBundle reports whether a file is an earlier bundle.
func IsBundle(path string) bool {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return false
	}
	defer archive.Close()
	return strings.HasPrefix(archive.Comment, comment)
}
