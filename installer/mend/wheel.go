package mend

import (
	"archive/zip"
	"bytes"
	"io"
	"regexp"
	"strings"

	"metalready/probes/proof"
)

// mayHave reads a wheel without running it, and reports whether the name that is lacking could be had from
// it. Only "no" is certain enough to act on, since Python can make names as it runs.
func mayHave(wheel *zip.Reader, fault proof.Fault) bool {
	dotted := fault.Cause
	modules := map[string]*zip.File{}
	for _, file := range wheel.File {
		module := proof.ModuleOf(file.Name)
		if module != "" && strings.HasPrefix(module+".", dotted+".") {
			return true
		}
		modules[module] = file
	}
	holder := proof.Parent(dotted)
	for holder != "" && modules[holder] == nil {
		holder = proof.Parent(holder)
	}
	if holder == "" || fault.IsModule {
		return false
	}
	word, _, _ := strings.Cut(dotted[len(holder)+1:], ".")
	source, err := contentOf(modules[holder])
	if err != nil || regexp.MustCompile(`\b`+regexp.QuoteMeta(word)+`\b`).Match(source) {
		return true
	}
	return takesFromElsewhere.Match(source) && definedIn(wheel, word)
}

var takesFromElsewhere = regexp.MustCompile(`import \*|def __getattr__|sys\.modules\[|globals\(\)`)

func definedIn(wheel *zip.Reader, word string) bool {
	quoted := regexp.QuoteMeta(word)
	definition := regexp.MustCompile(`(?m)(?:class|def| as) ` + quoted + `\b|^` + quoted + ` *[=:]`)
	for _, file := range wheel.File {
		if proof.ModuleOf(file.Name) == "" {
			continue
		}
		content, err := contentOf(file)
		if err != nil { // then it may be
			return true
		}
		if bytes.Contains(content, []byte(word)) && (strings.HasSuffix(file.Name, ".so") || definition.Match(content)) {
			return true
		}
	}
	return false
}

// maxFileBytes bounds what is unpacked of one file.
const maxFileBytes = 64 << 20

func contentOf(file *zip.File) ([]byte, error) {
	reader, err := file.Open()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	return io.ReadAll(io.LimitReader(reader, maxFileBytes))
}
