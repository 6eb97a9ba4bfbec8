package resolve

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"metalready/installer/sources"
	"metalready/installer/wheels"
	"metalready/probes/model/lockfile"
	"metalready/probes/pyenv"
)

// uvQuestion is all that decides uv's answer, besides the indexes' pages.
type uvQuestion struct {
	UV                                string
	Target                            sources.Target
	Sources                           []string
	Requirements, Lowest, Constraints []string
	Prefer                            map[string]string
	Stubs                             map[string]string // a digest of each that uv may read, by its path in the scratch folder
}

// uvAnswer stands for as long as its basis holds.
type uvAnswer struct {
	Basis   sources.Basis
	Files   []lockfile.File
	Failure wheels.NoSolution
}

// anyScratch stands for the scratch folder in what outlasts it.
const anyScratch = "/SCRATCH"

const asBefore = "uv has been asked that before, of the same pages."

// askUV gives the answer of an earlier run where the same was asked of the same pages.
func (s *solver) askUV(ctx context.Context, request wheels.Request) ([]lockfile.File, error) {
	question, err := s.questionOf(request)
	if err != nil {
		return nil, err
	}
	var kept uvAnswer
	differs := func(file lockfile.File) bool { return request.Known(file.Name, file.Version) != (file.SHA256 == "") }
	if s.Sources.Memo.Load(question, &kept) && !slices.ContainsFunc(kept.Files, differs) && s.Sources.Holds(ctx, kept.Basis) {
		s.Sink.Logf("%s %s", asBefore, cmp.Or(string(kept.Failure), "It fits."))
		if kept.Failure != "" {
			return nil, kept.Failure
		}
		return kept.Files, nil
	}
	files, err := s.runUV(ctx, request)
	failure, unsolvable := errors.AsType[wheels.NoSolution](err)
	if basis := s.Sources.Basis(); (err == nil || unsolvable) && basis != nil && !s.stubsLeadElsewhere {
		s.Sources.Memo.Save(question, uvAnswer{basis, files, failure})
	}
	return files, err
}

// runUV has the app fetch for uv, so that a page is fetched once however often uv runs.
func (s *solver) runUV(ctx context.Context, request wheels.Request) (files []lockfile.File, err error) {
	asking, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	request.Settings, err = s.Sources.RelayedFor(ctx, sources.TargetOf(s.target), stop)
	if err != nil {
		return nil, err
	}
	uv, err := s.uv()
	if err != nil {
		return nil, err
	}
	request.Relayed = true
	if !s.stubsLeadElsewhere { // then it has no use for them, and they are slow to gather
		request.Settings.CAFiles = nil
	}
	files, err = uv.Resolve(asking, request)
	return files, cmp.Or(context.Cause(asking), err)
}

func (s *solver) questionOf(request wheels.Request) (question uvQuestion, err error) {
	question = uvQuestion{
		UV: s.uvWheel().SHA256, Target: sources.TargetOf(s.target), Requirements: request.Requirements, Lowest: request.Lowest,
		Prefer: request.Prefer, Stubs: map[string]string{},
	}
	scratch := (&url.URL{Path: s.scratch}).EscapedPath()
	for _, line := range request.Constraints {
		question.Constraints = append(question.Constraints, strings.ReplaceAll(line, scratch, anyScratch))
	}
	slices.Sort(question.Constraints)
	for path, digest := range s.stubs {
		question.Stubs[strings.TrimPrefix(path, s.scratch)] = digest
	}
	question.Sources, err = s.Sources.Identity()
	return question, err
}

// stub is wheels.Stub, which it spares where the same one is there already.
func (s *solver) stub(dir string, pkg pyenv.Package) (path string, err error) {
	path, digest := wheels.StubPath(dir, pkg), fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", pkg.Requires)))
	if s.stubs[path] == digest {
		return path, nil
	}
	s.stubs[path] = digest
	if slices.ContainsFunc(pkg.Requires, func(line string) bool { return strings.Contains(line, "@") }) {
		s.stubsLeadElsewhere = true
	}
	return wheels.Stub(dir, pkg)
}

// dropStubs deletes a package's stubs in a folder.
func (s *solver) dropStubs(dir, name string) error {
	for path := range s.stubs {
		if !strings.HasPrefix(path, filepath.Join(dir, strings.ReplaceAll(name, "-", "_")+"-")) {
			continue
		}
		delete(s.stubs, path)
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	return nil
}
