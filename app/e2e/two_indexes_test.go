//go:build long

package e2e

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"metalready/installer/wheels"
	"metalready/probes/sharedtest"
	"metalready/probes/sharedtest/nettest"
)

// index is a package index on loopback. Each of its packages says, when imported, where it is from.
type index struct {
	label, address string
	files          sync.Map     // contents, by the file's name
	status         atomic.Int32 // if not 0, the answer to everything
	requests       atomic.Int32
}

// newIndex serves under a folder. It sends a question about a name that is not acme's on to elsewhere, if that is given.
func newIndex(t *testing.T, label, folder, elsewhere string) *index {
	x := &index{label: label}
	x.address = nettest.Serve(t, http.StripPrefix(folder, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		x.requests.Add(1)
		name := path.Base(r.URL.Path)
		content, isFile := x.files.Load(name)
		switch page := x.page(name); {
		case x.status.Load() != 0:
			w.WriteHeader(int(x.status.Load()))
		case isFile:
			w.Header().Set("Content-Length", fmt.Sprint(len(content.([]byte))))
			_, _ = w.Write(content.([]byte))
		case page != "" || name == "simple":
			w.Header().Set("Content-Type", "text/html")
			fmt.Fprint(w, "<!DOCTYPE html>"+page)
		case elsewhere != "" && !strings.HasPrefix(name, "acme"):
			http.Redirect(w, r, strings.TrimRight(elsewhere, "/")+"/"+name+"/", http.StatusFound)
		default:
			http.NotFound(w, r)
		}
	}))) + folder + "/simple"
	return x
}

func (x *index) page(name string) (links string) {
	for file, content := range x.files.Range {
		if strings.HasPrefix(file.(string), strings.ReplaceAll(name, "-", "_")+"-") {
			links += fmt.Sprintf(`<a href="../../files/%s#sha256=%x">%[1]s</a>`, file, sha256.Sum256(content.([]byte)))
		}
	}
	return links
}

// publish adds a wheel, and gives its hash.
func (x *index) publish(t *testing.T, name, version, tag string, requires ...string) string {
	stem := strings.ReplaceAll(name, "-", "_")
	metadata := "Metadata-Version: 2.1\nName: " + name + "\nVersion: " + version + "\n"
	for _, line := range requires {
		metadata += "Requires-Dist: " + line + "\n"
	}
	info := stem + "-" + version + ".dist-info/"
	wheel, err := wheels.Pack(info, map[string][]byte{
		stem + ".py": fmt.Appendf(nil, "# %s %s\n", x.label, version), info + "METADATA": []byte(metadata),
		info + "WHEEL": []byte("Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: " + tag + "\n"),
	})
	must(t, err)
	return x.put(stem+"-"+version+"-"+tag+".whl", wheel)
}

func (x *index) publishSource(name, version string) string {
	stem := strings.ReplaceAll(name, "-", "_")
	return x.put(stem+"-"+version+".tar.gz", sharedtest.SourceArchive(stem+"-"+version, map[string]string{
		stem + ".py": fmt.Sprintf("# %s %s\n", x.label, version),
		"setup.py":   fmt.Sprintf("from setuptools import setup\nsetup(name=%q, version=%q, py_modules=[%q])", name, version, stem),
	}))
}

func (x *index) put(file string, content []byte) string {
	x.files.Store(file, content)
	return fmt.Sprintf("sha256:%x", sha256.Sum256(content))
}

const pure = "py3-none-any"

// twoIndexes gives a user whose own index has a stranger's namesake of every package of a private one.
func twoIndexes(t *testing.T) (u user, private, public *index) {
	u = sharedSetup(t).user
	real := u.exec(t, u.home+"/miniforge3/bin/python", "-c",
		`from pip._internal.commands import create_command; print(create_command("install").parse_args([])[0].index_url)`)
	private, public = newIndex(t, "private", "/"+nettest.Secret, ""), newIndex(t, "public", "", real)
	for _, name := range []string{"acme-app", "acme-lib", "acme-same", "acme-open"} {
		needs := map[string][]string{"acme-app": {"acme-lib"}}[name]
		private.publish(t, name, "1.0", pure, needs...)
		public.publish(t, name, "1.0", pure, needs...)
		public.publish(t, name, "99.0", pure, needs...)
	}
	public.publish(t, "acme-theirs", "99.0", pure)
	return u.with("PIP_INDEX_URL="+public.address, "UV_DEFAULT_INDEX="+public.address, "PIP_FIND_LINKS="), private, public
}

// origins words where each of acme's packages in an environment is from.
func origins(t *testing.T, prefix string) string {
	files, _ := filepath.Glob(prefix + "/lib/python3.??/site-packages/acme_*.py")
	var words []string
	for _, file := range files {
		text, err := os.ReadFile(file)
		must(t, err)
		words = append(words, strings.TrimSuffix(filepath.Base(file), ".py")[len("acme_"):]+strings.TrimRight(string(text[1:]), "\n"))
	}
	return strings.Join(words, ", ")
}
