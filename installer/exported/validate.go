package exported

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"metalready/installer/sources"
	"metalready/probes/base/address"
	"metalready/probes/machine"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/spec"
	"metalready/probes/pep508"
	"metalready/probes/plaintext"
	"metalready/probes/pyenv"
	"metalready/probes/requirement"
)

const (
	maxPackages  = 3000
	maxFileBytes = 16 << 30
	maxLine      = 1000
)

var (
	word          = regexp.MustCompile(`^\w[\w.-]{0,127}$`)
	systemVersion = regexp.MustCompile(`^(\d{1,3}(\.\d{1,3}){0,2})?$`)
	pythonVersion = regexp.MustCompile(`^3\.\d{1,2}\.\d{1,3}\w*$`)
	specifier     = regexp.MustCompile(`^[<>=!~][<>=!~\w.*+,]{1,200}$`)
	// condaVersions has no room for a channel, an address or brackets.
	condaVersions = regexp.MustCompile(`^([<>=!~ ][\w.*+!,|<>=~ -]+)?$`)
	// Neither the user nor the host can pass for an option of ssh's.
	remote = regexp.MustCompile(`^((git\+)?https?://|git\+ssh://(\w[\w.-]*@)?)[\w\[][\w.:\[\]-]*(/[!-~]*)?$`)
)

// validate makes sure that all of it is safe in paths, settings, command lines and the terminal.
func (e *Env) validate() error {
	switch python := e.Find(pyenv.Conda, "python"); {
	case len(e.Conda)+len(e.Wheels) > maxPackages || len(e.Added) > maxPackages:
		return fmt.Errorf("it has more than %d packages", maxPackages)
	case !word.MatchString(e.Stack) || slices.ContainsFunc(e.Also, notAWord):
		return errors.New("the name of its tested set or of a framework is malformed")
	case machine.OfPlatform(e.Platform).OS == "":
		return fmt.Errorf("it is for the unknown platform %q", e.Platform)
	case !systemVersion.MatchString(e.MinOS) || !systemVersion.MatchString(e.MinGlibc):
		return errors.New("the version of its oldest system is malformed")
	case python == nil || !pythonVersion.MatchString(python.Version):
		return errors.New("it has no Python 3")
	}
	if err := e.Validate(); err != nil {
		return err
	}
	for _, file := range e.Packages() {
		if !e.isAsNamed(file) || file.Size > maxFileBytes || len(file.File) > 255 {
			return fmt.Errorf("its entry for %s does not go with the file %s", file.Name, file.File)
		}
	}
	for _, line := range e.Added {
		if _, sound := fromIndex(line); !sound {
			return fmt.Errorf("%q is not a package with an optional version", line)
		}
	}
	if e.Spec == nil {
		return nil
	}
	e.Spec.Project, e.Spec.Hashes = nil, nil // an export has neither, and the first would name a folder of this machine
	return e.validateSpec()
}

func notAWord(text string) bool { return !word.MatchString(text) }

// isAsNamed keeps a plan that names one package from fetching another.
func (e *Env) isAsNamed(file lockfile.File) bool {
	named := func(start string) bool {
		return strings.HasPrefix(pep508.Normalize(file.File), pep508.Normalize(start))
	}
	if file.Manager() == pyenv.Conda {
		return named(file.Name+"-"+file.Version) && !file.Built && (file.Subdir == e.Platform || file.Subdir == "noarch")
	}
	distribution, _, _ := strings.Cut(file.File, "-")
	return file.Name == pep508.Normalize(distribution) && strings.HasSuffix(file.File, ".whl")
}

func (e *Env) validateSpec() error {
	if len(e.Spec.Requests())+len(e.Spec.Protected)+len(e.Spec.Sources) > 2*maxPackages {
		return errors.New("it asks for too much")
	}
	for i, request := range e.Spec.Requests() {
		if !e.isSound(request) || request.Direct && i >= len(e.Spec.Asked) {
			return fmt.Errorf("it has the malformed request %q", request)
		}
	}
	for _, limit := range e.Spec.Protected {
		if notAWord(limit.Name) || !specifier.MatchString(limit.Specifier) {
			return fmt.Errorf("it has the malformed limit %q", limit)
		}
	}
	for i, source := range e.Spec.Sources {
		uncut := strings.ReplaceAll(source.Address, address.Cut, "x")
		isIndex := isAddress(uncut) && strings.HasPrefix(uncut, "http") || source.Address == privateFolder
		if !isIndex || slices.ContainsFunc(slices.Concat(source.Assigned, source.Except, source.Supplied), notAWord) {
			return fmt.Errorf("it has the malformed index %q", source.Address)
		}
		e.Spec.Sources[i].Name = "" // it would have this user's login for an index of that name sent there
	}
	if _, others := sharedVariables(e.Spec.Variables); others != nil {
		return fmt.Errorf("it sets the variable %q", others[0])
	}
	return nil
}

func (e *Env) isSound(request spec.Request) bool {
	switch {
	case notAWord(request.Name) || slices.ContainsFunc(request.Extras, notAWord) || request.Editable && !IsLocal(request):
		return false
	case len(sources.Strong(request.Hashes)) < len(request.Hashes):
		return false
	case request.Direct:
		wheel := e.Wheel(request)
		return request.Manager == pyenv.Pip && wheel != nil && wheel.Built && (IsLocal(request) || isAddress(request.Line))
	case request.Manager == pyenv.Conda:
		versions, isNamed := strings.CutPrefix(request.Line, request.Name)
		return isNamed && condaVersions.MatchString(versions) && isOneLine(request.Line)
	}
	name, sound := fromIndex(request.Line)
	return sound && name == request.Name && request.Manager == pyenv.Pip
}

// fromIndex accepts a line that names a package on an index, by the standard alone, and nothing else.
func fromIndex(line string) (name string, sound bool) {
	r, err := pep508.Parse(line)
	isPlain := r.URL == "" && r.Marker == "" && !requirement.IsArchive(strings.TrimSpace(line))
	return r.Name, err == nil && isPlain && pep508.IsSpecifier(r.Specifier) && isOneLine(line)
}

func isAddress(text string) bool { return isOneLine(text) && remote.MatchString(text) }

func isOneLine(text string) bool {
	return len(text) <= maxLine && plaintext.OneLine(text) == text && !strings.ContainsAny(text, "\r\n\f\v")
}
