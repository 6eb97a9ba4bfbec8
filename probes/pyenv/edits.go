package pyenv

import (
	"bytes"
	"encoding/json"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"metalready/probes/base/plainfile"
)

var (
	certificates = regexp.MustCompile(`\.(pem|crt)$|(^|/)cacerts\.txt$`)
	keystores    = regexp.MustCompile(`(^|/)cacerts$|\.jks$`) // Java's, which are not text
	settings     = regexp.MustCompile(`^(etc|ssl)/|^share/jupyter/(kernels|lab/settings)/|\.(cfg|conf|cnf|ini|mplstyle)$|` +
		`(^|/)(matplotlibrc|\.?condarc|(config|settings|defaults?)\.(json|toml|ya?ml))$`)
	dataEndings = strings.Fields(".json .yaml .yml .toml .xml .txt .csv .tsv .md .rst .html .css .js .j2 .tpl .svg .png .ttf .pyi")
)

// SplitEdits divides damage into faults, and what was done on purpose: a company's
// certificate put into a bundle, or a changed setting.
func SplitEdits(prefix string, damage []Damage) (faults, edits []Damage) {
	for _, d := range damage {
		if d.Fault != Missing && isEdit(prefix, d.Path) {
			edits = append(edits, d)
		} else {
			faults = append(faults, d)
		}
	}
	return faults, edits
}

// isEdit reports whether a file is one that people edit, and still of its kind.
func isEdit(prefix, name string) bool {
	isBundle, isKeystore := certificates.MatchString(name), keystores.MatchString(name)
	if !isBundle && !isKeystore && !settings.MatchString(name) {
		return false
	}
	content, err := plainfile.Read(filepath.Join(prefix, name), plainfile.Small)
	switch {
	case err != nil || len(content) == 0:
		return false
	case isKeystore:
		return true
	case isBundle: // OpenSSL refuses a bundle that is cut short
		begun := bytes.Count(content, []byte("-----BEGIN "))
		return begun > 0 && begun == bytes.Count(content, []byte("-----END "))
	case path.Ext(name) == ".json":
		return json.Valid(content)
	}
	return !bytes.Contains(content, []byte{0})
}

// MayBeRun reports whether the user's programs could run a file or load it as a library. They
// run no data, nor pip's private libraries, which company tools patch to get through a proxy.
func MayBeRun(name string) bool {
	isData := slices.Contains(dataEndings, path.Ext(name)) || strings.HasSuffix(name, "-info/METADATA")
	return !isData && !strings.Contains(name, "/site-packages/pip/_vendor/")
}
