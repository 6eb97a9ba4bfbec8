package address

import (
	"regexp"
	"slices"
	"strings"
)

// Cut stands where Public has taken something out.
const Cut = "…"

// Public leaves of a text's addresses only what is known to be no secret. Nothing marks a token
// in a path, so a folder's name stays only where something speaks for it.
func Public(text string) string {
	return Each(WithoutLogin(text), func(address string) string {
		scheme, rest, _ := strings.Cut(address, "://")
		if scheme == "file" {
			return address
		}
		rest, fragment, _ := strings.Cut(rest, "#")
		rest, query, _ := strings.Cut(rest, "?")
		host, path, hasPath := strings.Cut(rest, "/")
		if hasPath {
			host += "/" + publicPath(scheme, path)
		}
		return scheme + "://" + host + publicSettings("?", query) + publicSettings("#", fragment)
	})
}

// IsWhole reports whether Public has left an address as it can be used.
func IsWhole(public string) bool { return !strings.Contains(public, Cut) }

var (
	// usualFolders are those that the makers of index servers have chosen, and not their users.
	usualFolders = strings.Fields(`simple +simple pypi _pypi python api v1 v4 artifactory nexus repository root projects groups -
		packages _packaging public whl wheels wheelhouse dist files download downloads releases links nightly stable cpu`)
	fileName = regexp.MustCompile(`(?i)\.(whl|zip|tar|tgz|gz|bz2|xz|conda|html?|txt)$`)
	version  = regexp.MustCompile(`^(v?\d{1,4}(\.\d{1,4})+|cu\d{2,3}|rocm[\d.]{1,6})$`)
	// inRepository is how code and model hubs serve a repository's files, after its owner and name.
	inRepository = regexp.MustCompile(`^((?:[^/]+/){2,3})(releases/download|archive|zipball|tarball|resolve|raw|blob)/`)
	unlikeAName  = regexp.MustCompile(`(?i)token|secret|passw|[a-z\d]{20}|(\d+[a-z]+){2}\d`)
)

func publicPath(scheme, path string) string {
	parts := strings.Split(path, "/")
	last := parts[len(parts)-1]
	repository := -1 // the part that names it, after those of its owner
	if strings.Contains(scheme, "+") || scheme == "git" || scheme == "ssh" {
		beforeRevision, _, _ := strings.Cut(path, "@")
		repository = strings.Count(strings.TrimRight(beforeRevision, "/"), "/")
	} else if match := inRepository.FindStringSubmatch(path); match != nil {
		repository = strings.Count(match[1], "/") - 1
	}
	for i, part := range parts {
		switch {
		case part == "":
		case repository >= 0 && (i >= repository || !unlikeAName.MatchString(part)):
		case slices.Contains(usualFolders, part) || version.MatchString(part):
		case fileName.MatchString(last) && strings.Contains(plain(last), plain(part)):
		default:
			parts[i] = Cut
		}
	}
	return strings.Join(parts, "/")
}

func plain(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "-")) }

var harmlessSetting = regexp.MustCompile(`^((egg|subdirectory|sha\d+|md5|ref|rev|tag|branch)=.*|(download|raw|dl)(=(1|true))?)$`)

// publicSettings is for a query or a fragment, which start stands before.
func publicSettings(start, settings string) string {
	if settings == "" {
		return ""
	}
	parts := strings.Split(settings, "&")
	for i, part := range parts {
		if !harmlessSetting.MatchString(part) {
			parts[i] = Cut
		}
	}
	return start + strings.Join(slices.Compact(parts), "&")
}
