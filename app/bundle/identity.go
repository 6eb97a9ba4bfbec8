package bundle

import (
	"os"
	"os/user"
	"path/filepath"
	"strings"
)

// Identity is what is known to identify the user, or to be a secret of theirs.
type Identity struct {
	Homes   []string
	Names   []string // account and real names
	Hosts   []string
	Secrets []string
	Servers []string // hosts of private addresses
	Hashes  []string // of packages: they look like keys, and are none
}

// CurrentIdentity asks the system and the environment.
func CurrentIdentity(home string) Identity {
	realHome, _ := filepath.EvalSymlinks(home)
	host, _ := os.Hostname()
	shortHost, _, _ := strings.Cut(host, ".")
	id := Identity{Homes: []string{home, realHome}, Names: []string{os.Getenv("USER"), os.Getenv("LOGNAME")}, Hosts: []string{host, shortHost}}
	if parent := filepath.Base(filepath.Dir(home)); parent == "Users" || parent == "home" {
		id.Names = append(id.Names, filepath.Base(home))
	}
	if account, err := user.Current(); err == nil {
		id.Homes, id.Names = append(id.Homes, account.HomeDir), append(id.Names, account.Username, account.Name)
	}
	var held sieve
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		findLogins(value, func(start, end int, _ string) { held.learnLogin(value[start:end]) })
		if secrecyOf(name).covers(value) {
			held.learn(value)
		}
	}
	id.Secrets = held.secrets
	return id
}
