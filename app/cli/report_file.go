package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"metalready/probes/base/plainfile"
	"metalready/probes/model/report"
)

// reportFile is where `run --report` writes. A file is left as it is until there is a report for it.
type reportFile struct {
	bytes.Buffer
	path string
	// stream is set where the path names a device, a pipe or the app's own output.
	stream io.Writer
}

// reportFileAt checks the place before the run, so that hours of work do not end without their report.
func reportFileAt(path string, own ...io.Writer) (*reportFile, error) {
	if kind := filepath.Ext(path); kind == ".py" || kind == ".ipynb" {
		return nil, report.BadRequest("The report would overwrite "+path, "Give --report a file of its own, and then name the script.")
	}
	target := &reportFile{path: path}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		err = tryCreating(path)
	case streamTo(info, own) != nil:
		target.stream = streamTo(info, own)
	case !info.Mode().IsRegular():
		target.stream, err = os.OpenFile(path, os.O_WRONLY, 0)
	case !mayReplace(path):
		return nil, report.BadRequest(path+" exists, and is not the report of an earlier run", "Give --report another file.")
	default:
		err = tryWriting(path)
	}
	if err != nil {
		return nil, report.BadRequest("The report cannot be written: "+err.Error(), "Give --report a file in a folder that you may write to.")
	}
	return target, nil
}

// streamTo gives the stream that is already writing to a file, as with /dev/stdout, or nil.
func streamTo(file fs.FileInfo, streams []io.Writer) io.Writer {
	for _, stream := range streams {
		if open, isFile := stream.(*os.File); isFile {
			info, err := open.Stat()
			if err == nil && os.SameFile(info, file) {
				return stream
			}
		}
	}
	return nil
}

func tryCreating(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) { // a link to a file that is still to come
		return nil
	}
	if err != nil {
		return err
	}
	return errors.Join(file.Close(), os.Remove(path))
}

func tryWriting(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return file.Close()
}

// save looks again, since the program itself may have written a file of that name.
func (f *reportFile) save() error {
	switch {
	case f.Len() == 0:
		return nil
	case f.stream != nil:
		_, err := f.stream.Write(f.Bytes())
		return err
	case !mayReplace(f.path):
		return errors.New("something else has been written to " + f.path)
	}
	return os.WriteFile(f.path, f.Bytes(), 0o666)
}

// mayReplace is true of a file that is absent, empty, or one run's report and nothing more.
func mayReplace(path string) bool {
	const largestReport = 16 << 20
	data, err := plainfile.Read(path, largestReport)
	if err != nil {
		return errors.Is(err, fs.ErrNotExist)
	}
	return len(data) == 0 || isJSONReport(data) || isTextReport(string(data))
}

func isJSONReport(data []byte) bool {
	var earlier report.Report
	if json.Unmarshal(data, &earlier) != nil || earlier.Schema == 0 || earlier.Verdict == "" {
		return false
	}
	return earlier.Run != nil || earlier.Error != ""
}

func isTextReport(text string) bool {
	const start = "\n" + runHeading + " "
	if !strings.HasPrefix(text, start) || strings.Count(text, start) > 1 {
		return false
	}
	// It ends with its fields, which are indented. What does not was added by the user.
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.HasPrefix(lines[len(lines)-1], "  ")
}
