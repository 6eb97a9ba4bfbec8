package bundle

import (
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"metalready/probes/model/spec"
	"metalready/probes/pyenv"
)

// sieve keeps of settings only what is known to be harmless, and remembers the secrets that it
// held back, so that they go from the logs too. It reads YAML, INI and TOML by their lines, not
// by a parser, since a file that does not parse is the one that most needs to be seen.
type sieve struct{ secrets, servers []string }

var (
	section     = regexp.MustCompile(`^\s*\[{1,2}[a-z.:-]{1,24}\]{1,2}\s*$`)
	settingName = regexp.MustCompile(`^(\s*(?:- +)?)["']?([A-Za-z_][\w.-]{0,47})["']?(?:\s*=\s*|\s*:(?:\s+|$))`)
	settingWord = regexp.MustCompile(`(?:\$\{\w+\}|://\[[\w:]+\]|[^\s,"'\[\]{}])+`)
	plainValue  = regexp.MustCompile(`(?i)^(?:true|false|yes|no|on|off|none|null|[-=|>]|\d{1,4}(?:\.\d+)?)$`)
	remarks     = regexp.MustCompile(`(?:^\s*[#;]|\s#).*`)
	variable    = regexp.MustCompile(`\$\{(\w+)\}|\$([A-Za-z_]\w*)`)
	toolPrefix  = regexp.MustCompile(`^(?:pip|uv|conda|mamba)-`)
)

// file gives the harmless part of a settings file, with every line in its place.
func (s *sieve) file(text string) string {
	lines := strings.Split(text, "\n")
	name := ""
	for i, line := range lines {
		remark := remarks.FindString(line)
		line = strings.TrimSuffix(line, remark)
		if !section.MatchString(line) {
			head := ""
			if match := settingName.FindStringSubmatch(line); match != nil && !looksRandom(match[2]) {
				head, name = match[0], match[2]
			} else if line != "" && !strings.ContainsAny(line[:1], " \t-]\r") {
				name = "" // it continues no list
			}
			line = head + s.value(name, line[len(head):])
		}
		if remark != "" {
			s.value("", remark) // last month's address may still be in the logs
			line += remark[:strings.IndexAny(remark, "#;")+1] + " " + removed
		}
		lines[i] = line
	}
	return strings.Join(lines, "\n")
}

// value gives the harmless part of one setting's value.
func (s *sieve) value(name, value string) string {
	s.learnVariables(value)
	if bare := strings.Trim(value, " \t\r\"',"); secrecyOf(name) >= ifMixed && !isStandIn(bare) && !strings.Contains(bare, "://") {
		s.secrets = append(s.secrets, bare)
		return removed
	}
	// A password may hold the very characters that part words.
	var safe strings.Builder
	done := 0
	findLogins(value, func(start, end int, _ string) {
		if start >= done {
			s.learnLogin(value[start:end])
			safe.WriteString(value[done:start] + removed)
			done = end
		}
	})
	harmless := slices.Contains(known().Settings.Harmless, toolPrefix.ReplaceAllString(settingKey(name), ""))
	isChannel := strings.Contains(strings.ToLower(name), "channel")
	return settingWord.ReplaceAllStringFunc(safe.String()+value[done:], func(word string) string {
		switch {
		case strings.Contains(word, "://") && !strings.HasPrefix(word, "file:"), strings.HasPrefix(word, removed+"@"):
			return s.address(word)
		case harmless && isChannel && !filePath.MatchString(word) && strings.Contains(word, "/"):
			return s.address(word)
		case plainValue.MatchString(word), isStandIn(word) && word[0] == '$', harmless && (!isChannel || !looksRandom(word)):
			return word
		case looksRandom(word) && !filePath.MatchString(word):
			s.secrets = append(s.secrets, word)
		}
		return removed
	})
}

func settingKey(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "-")) }

// learnNetrc takes only the passwords of a .netrc, where wandb also keeps its key.
func (s *sieve) learnNetrc(text string) {
	words := strings.Fields(text)
	for i := 1; i < len(words); i++ {
		if words[i-1] == "password" {
			s.learn(strings.Trim(words[i], `"`))
		}
	}
}

func (s *sieve) learnLogin(login string) {
	user, password, _ := strings.Cut(login, ":")
	if password == "" || looksRandom(user) {
		s.learn(user)
	}
	s.learn(password)
}

func (s *sieve) learn(secret string) {
	plain, _ := url.PathUnescape(secret)
	s.secrets = append(s.secrets, secret, plain)
}

// learnVariables takes the values of ${NAME} for secrets: that is what people keep there.
func (s *sieve) learnVariables(text string) {
	for _, match := range variable.FindAllStringSubmatch(text, -1) {
		switch value := os.Getenv(match[1] + match[2]); {
		case strings.Contains(value, "://"):
			s.value("", strings.ReplaceAll(value, "$", "%24"))
		case !filePath.MatchString(value):
			s.learn(value)
			s.learnLogin(value)
		}
	}
}

// learnOrigins takes the addresses that packages came from: a project's indexes, and direct requests.
// They are not in the bundle, but a log may repeat a part of one.
func (s *sieve) learnOrigins(wanted *spec.Spec, env *pyenv.Env) error {
	learn := func(text string) string {
		if strings.Contains(text, "://") {
			s.value("", text)
		}
		return text
	}
	if env != nil {
		for _, pkg := range env.Packages {
			if pkg.Direct {
				place, _ := pyenv.Origin(env.Prefix, pkg)
				learn(place)
			}
		}
	}
	plain, err := asPlainJSON(wanted)
	mapStrings(plain, learn)
	return err
}

// address keeps the scheme and the host.
func (s *sieve) address(address string) string {
	scheme := ""
	if at := strings.Index(address, "://"); at >= 0 {
		scheme, address = address[:at+3], address[at+3:]
	}
	query := ""
	if at := strings.IndexAny(address, "?#"); at >= 0 {
		for _, value := range runs(address[at:], "_-.%+/") {
			if looksMixed(value) {
				s.learn(value)
			}
		}
		address, query = address[:at], "?"+removed
	}
	host, path, _ := strings.Cut(address, "/")
	if server := strings.TrimPrefix(host, removed+"@"); strings.ContainsAny(server, ".:") { // else it is a channel's name
		s.servers = append(s.servers, server)
	}
	s.learnPath(address)
	safe := host
	for _, label := range runs(host, "-") {
		if looksRandom(label) && count(label, isDigit) > 0 {
			s.learn(label)
			safe = strings.Replace(safe, label, removed, 1)
		}
	}
	if path != "" {
		return scheme + safe + "/" + removed
	}
	return scheme + safe + query
}

// learnPath takes the parts that may be tokens. A team's name may be an ordinary word elsewhere.
func (s *sieve) learnPath(address string) {
	parts := strings.Split(strings.TrimSuffix(address, packageFile.FindString(address)), "/")
	for i := 1; i < len(parts); i++ {
		if parts[i-1] == "t" || strings.HasSuffix(parts[i-1], "@t") || looksMixed(parts[i]) {
			s.learn(parts[i])
		}
	}
}
