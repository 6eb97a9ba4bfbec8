package conda

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"metalready/installer/memo"
)

// Memory spares one job the solves that have been made before, from the same index. The job's
// first solve is always made, since that is what has the client look for a newer index.
type Memory struct {
	Memo memo.Folder

	indexIsCurrent atomic.Bool
}

type solved struct {
	Records []Record
	Failure Unsolvable
}

// Solve gives the packages after the task. It moves none of Have if it can help it.
func (s Solver) Solve(ctx context.Context, task Task) ([]Record, error) {
	if s.Memory == nil {
		return s.solve(ctx, task)
	}
	var kept solved
	if s.Memory.indexIsCurrent.Load() && s.Memory.Memo.Load(s.question(task), &kept) {
		if kept.Failure != "" {
			return nil, kept.Failure
		}
		return kept.Records, nil
	}
	records, err := s.solve(ctx, task)
	failure, unsolvable := errors.AsType[Unsolvable](err)
	if (err == nil || unsolvable) && s.editions() != nil {
		s.Memory.indexIsCurrent.Store(true)
		s.Memory.Memo.Save(s.question(task), solved{records, failure})
	}
	return records, err
}

func (s Solver) question(task Task) any {
	return []any{"conda", s.Tool, stampOf(s.Tool), s.Platform, s.MacOS, s.Channel.URLs, s.editions(), task}
}

// editions tells which index the client has of the platform and of noarch. It is nil unless it has both.
func (s Solver) editions() map[string]string {
	editions := map[string]string{}
	folder := filepath.Join(s.Cache, "cache")
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		stem, kind, _ := strings.Cut(entry.Name(), ".")
		if kind != "state.json" && kind != "info.json" { // mamba's and conda's
			continue
		}
		var state struct{ URL, ETag string }
		data, _ := os.ReadFile(filepath.Join(folder, entry.Name()))
		_ = json.Unmarshal(data, &state) // then it has no address
		path, isOfChannel := strings.CutPrefix(state.URL, s.standIn()+"/")
		subdir, _, _ := strings.Cut(path, "/")
		if isOfChannel && (subdir == s.Platform || subdir == "noarch") {
			editions[subdir] += cmp.Or(state.ETag, stampOf(filepath.Join(folder, stem+".json")))
		}
	}
	if len(editions) < 2 {
		return nil
	}
	return editions
}

func stampOf(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}
