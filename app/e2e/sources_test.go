//go:build long

package e2e

import (
	"bytes"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"metalready/probes/model/report"
	"metalready/probes/network"
	"metalready/probes/sharedtest"
	"metalready/probes/sharedtest/nettest"
)

// setUpProject installs a folder's project on the smallest stack, and removes it again after the test.
func (u user) setUpProject(t *testing.T, folder string, more ...string) *report.Report {
	t.Helper()
	result := u.run(t, 0, append([]string{"setup", "--yes", "--no-check", "--stack", "mlx", "--project", folder}, more...)...)
	t.Cleanup(func() { u.run(t, 0, "remove", "--yes", result.Env.Path) })
	return result
}

func wantOrigins(t *testing.T, prefix, want string) {
	t.Helper()
	if got := origins(t, prefix); got != want {
		t.Errorf("%s has %s, want %s", prefix, got, want)
	}
}

func TestPackagesComeFromWhereTheProjectsOwnToolTakesThem(t *testing.T) {
	u, private, public := twoIndexes(t)
	tools, python := sharedtest.Root()+"/.tools/python/bin/", sharedSetup(t).python
	const uvProject = "[project]\nname = 'x'\nversion = '1'\ndependencies = ['acme-app', 'acme-same==1.0', 'acme-theirs']\n"
	for _, c := range []struct{ name, file, content, install, want string }{
		{
			"pip", "requirements.txt", "--index-url " + private.address + "\nacme-app\nacme-same==1.0\n",
			"pip --python .venv/bin/python install -r requirements.txt", "app private 1.0, lib private 1.0, same private 1.0",
		},
		{
			"uv", "pyproject.toml", uvProject + "[[tool.uv.index]]\nurl = '" + private.address + "'\n",
			"uv sync", "app private 1.0, lib private 1.0, same private 1.0, theirs public 99.0",
		},
		{
			"uv-explicit", "pyproject.toml", uvProject + "[tool.uv.sources]\nacme-app = {index = 'corp'}\nacme-same = {index = 'corp'}\n" +
				"[[tool.uv.index]]\nname = 'corp'\nexplicit = true\nurl = '" + private.address + "'\n",
			"uv sync", "app private 1.0, lib public 99.0, same private 1.0, theirs public 99.0",
		},
		{
			"pipenv", "Pipfile", "[[source]]\nname = 'pypi'\nverify_ssl = false\nurl = '" + private.address + "'\n[[source]]\nname = 'other'\nverify_ssl = false\nurl = '" + public.address + "'\n" +
				"[packages]\nacme-app = '*'\nacme-same = {version = '*', index = 'other'}\n",
			"pipenv install", "app private 1.0, lib private 1.0, same public 99.0",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			folder := filepath.Join(u.home, "by-"+c.name)
			u.write(t, folder+"/"+c.file, c.content)
			ours := u.setUpProject(t, folder).Env.Path
			wantOrigins(t, ours, c.want)
			u.with("PIPENV_VENV_IN_PROJECT=1").exec(t, "sh", "-ec", `cd "$0"; "$1" -m venv --without-pip .venv; `+tools+c.install, folder, python)
			wantOrigins(t, folder+"/.venv", c.want)
			u.run(t, 0, "upgrade", "--yes", "--no-check", "--env", ours)
			wantOrigins(t, ours, c.want)
			if lock := slices.IndexFunc([]string{"uv.lock", "Pipfile.lock"}, func(name string) bool { return exists(folder + "/" + name) }); lock >= 0 {
				u.run(t, 0, "sync", "--yes", "--no-check", "--env", ours) // now from the tool's own lock, with its hashes
				wantOrigins(t, ours, c.want)
			}
		})
	}
}

func TestAProjectsIndexIsAskedAfterConsentAndNeverPassedOver(t *testing.T) {
	u, private, _ := twoIndexes(t)
	folder, host := u.home+"/corp", network.HostOf(private.address)
	setup := []string{"setup", "--stack", "mlx", "--project", folder, "--dry-run"}
	u.write(t, folder+"/requirements.txt", "--index-url "+private.address+"\nacme-app\nacme-theirs\n")
	if plan := u.run(t, 0, setup...).Plan; private.requests.Load() > 0 || plan.Requirements != nil {
		t.Fatalf("it was contacted unasked: %+v", plan)
	}
	if lines := u.run(t, 0, append(setup, "--yes")...).Plan.Requirements; lines[1].Version != "1.0" || lines[2].Outcome != report.Manual {
		t.Errorf("got %+v", lines)
	}
	u.write(t, folder+"/requirements.txt", "--extra-index-url "+private.address+"\nacme-app\n")
	for _, status := range []int32{http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusBadGateway} {
		private.status.Store(status)
		if result := u.run(t, 3, append(setup, "--yes")...); result.Findings[0].ID != report.ProjectIndexUnavailable {
			t.Errorf("%d gave %+v", status, result.Findings)
		}
	}
	if lines := u.run(t, 0, append(setup, "--my-index-for", host)...).Plan.Requirements; lines[1].Version != "99.0" {
		t.Errorf("got %+v", lines)
	}

	private.status.Store(0)
	u.write(t, folder+"/requirements.txt", "acme-same==1.0\n")
	prefix := u.setUpProject(t, folder).Env.Path
	wantOrigins(t, prefix, "same public 1.0")
	u.write(t, folder+"/requirements.txt", "--extra-index-url "+private.address+"\nacme-same==1.0\nacme-app\n")
	u.run(t, 0, "sync", "--yes", "--no-check", "--env", prefix)
	private.publishSource("acme-built", "1.0")
	u.run(t, 0, "add", "--yes", "--env", prefix, "acme-open", "acme-theirs", "acme-built")
	const want = "app private 1.0, built private 1.0, lib private 1.0, open private 1.0, same private 1.0, theirs public 99.0"
	wantOrigins(t, prefix, want)
	private.files.Delete("acme_open-1.0-" + pure + ".whl")
	_ = u.metalready("upgrade", "--yes", "--no-check", "--env", prefix).Run()
	u.run(t, 0, "upgrade", "--pins", "--yes", "--no-check", "--env", prefix)
	wantOrigins(t, prefix, want)

	out := t.TempDir()
	u.run(t, 0, "export", "--env", prefix, "--out", out)
	u.run(t, 0, "export", "--env", prefix, "--pack", out+"/corp.metalpack")
	if yaml, _ := os.ReadFile(out + "/environment.yml"); bytes.Contains(yaml, []byte("- acme-app")) || !bytes.Contains(yaml, []byte("- acme-theirs")) {
		t.Errorf("pip would take a namesake:\n%s", yaml)
	}
	for _, place := range []string{out, u.home + "/.metalready/envs", u.home + "/.metalready/logs", u.home + "/.metalready/manifests", prefix + "/.metalready"} {
		must(t, filepath.Walk(place, func(path string, info fs.FileInfo, err error) error {
			isPrivate := err == nil && place != out && info.Mode().Perm()&0o077 == 0
			if data, _ := os.ReadFile(path); bytes.Contains(data, []byte(nettest.Secret)) && !isPrivate {
				t.Errorf("%s has the token", path)
			}
			return err
		}))
	}
	colleague := u.with("PIP_EXTRA_INDEX_URL=" + private.address)
	theirs := colleague.run(t, 0, "setup", "--yes", "--no-check", "--name", "theirs", "--lock", out).Env.Path
	defer u.run(t, 0, "remove", "--yes", theirs)
	colleague.run(t, 0, "upgrade", "--yes", "--no-check", "--env", theirs, "acme-app")
	wantOrigins(t, theirs, want)
}

func TestLinesAreHeldToTheirHashes(t *testing.T) {
	u, private, public := twoIndexes(t)
	folder := u.home + "/hashed"
	line := func(name string, hashes ...string) string {
		return name + "==1.0 --hash=" + strings.Join(hashes, " --hash=") + "\n"
	}
	listed := public.publish(t, "acme-two", "1.0", pure)
	public.label = "later"
	public.publish(t, "acme-two", "1.0", "py3-none-manylinux2014_x86_64") // which the solver prefers
	public.publish(t, "acme-split", "1.0", "py3-none-manylinux2014_x86_64")
	u.write(t, folder+"/requirements.txt", line("acme-two", listed)+line("acme-split", public.publish(t, "acme-split", "1.0", "py3-none-win_amd64"))+
		line("acme-built", public.publishSource("acme-built", "1.0")))
	result := u.setUpProject(t, folder)
	wantOrigins(t, result.Env.Path, "built later 1.0, split later 1.0, two public 1.0")
	for i, uncovered := range []bool{false, true, false} {
		if got := result.Plan.Requirements[i]; strings.Contains(got.Reason, "hashes do not cover") != uncovered {
			t.Errorf("got %+v", got)
		}
	}

	theirs := private.put("x.tar.gz", nil)
	for _, other := range []string{
		line("acme-same", private.publish(t, "acme-same", "1.0", pure), public.publishSource("acme-same", "1.0")),
		line("acme-built", theirs),
		strings.TrimSuffix(public.address, "simple") + "files/acme_built-1.0.tar.gz --hash=" + theirs,
	} {
		u.write(t, folder+"/requirements.txt", other)
		if result := u.run(t, 3, "sync", "--yes", "--no-check", "--env", result.Env.Path); result.Findings[0].ID != report.HashMismatch {
			t.Errorf("%s gave %+v", other, result.Findings)
		}
	}
}
