// Package nettest gives tests a home folder of their own, and mirrors on loopback.
package nettest

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"metalready/probes/model/report"
	"metalready/probes/sharedtest"
)

// Secret is the made-up password and token of the tests' mirrors.
const Secret = "open" + "Sesame"

var networkVariable = regexp.MustCompile(`(?i)^(PIP_|UV_|CONDA|MAMBA|SSL_|XDG_|NETRC)|_(PROXY|CA_BUNDLE)$`)

// NewHome gives the test a home folder with some files, and none of this machine's network variables.
func NewHome(t *testing.T, files map[string]string) string {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); networkVariable.MatchString(name) {
			t.Setenv(name, "") // so that it comes back
			os.Unsetenv(name)
		}
	}
	home := t.TempDir()
	t.Setenv("HOME", home)
	WriteFiles(t, home, files)
	return home
}

// WriteFiles writes files, with their folders, into dir.
func WriteFiles(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
}

// Tool gives a program that make installs, and skips the test where it has not.
func Tool(t *testing.T, path string) string {
	t.Helper()
	path = filepath.Join(sharedtest.Root(), ".tools", path)
	if _, err := os.Stat(path); err != nil {
		t.Skip(err)
	}
	return path
}

// Serve gives the address of a server on loopback.
func Serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// NeedingLogin answers 401 to all but the login of WithLogin.
func NeedingLogin(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if name, password, _ := r.BasicAuth(); name != "me" || password != Secret {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// WithLogin puts a login into an address.
func WithLogin(address string) string { return strings.Replace(address, "://", "://me:"+Secret+"@", 1) }

// WantProblem demands a problem with that id, which says some text and keeps the secret.
func WantProblem(t *testing.T, err error, id, text string) {
	t.Helper()
	problem, ok := errors.AsType[*report.Problem](err)
	if !ok || problem.ID != id || !strings.Contains(err.Error(), text) || strings.Contains(err.Error(), Secret) {
		t.Errorf("got %v, want %s with %q", err, id, text)
	}
}
