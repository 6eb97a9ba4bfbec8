package wheels

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"metalready/installer/relay"
	"metalready/installer/store"
	"metalready/probes/model/lockfile"
	"metalready/probes/pyenv"
)

// InstallArriving has uv unpack wheels while they are being downloaded into the store, from a server on
// loopback. uv holds each to its hash, and puts nothing into the environment until all have passed.
func (u UV) InstallArriving(ctx context.Context, from store.Store, files []lockfile.File, prefix string) error {
	defer os.Remove(filepath.Join(prefix, ".lock")) // uv's, which would pass for a file of the user's
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	secret, byPath := rand.Text(), map[string]lockfile.File{}
	pathOf := func(file lockfile.File) string { return "/" + secret + "/" + file.File }
	for _, file := range files {
		byPath[pathOf(file)] = file
	}
	host, err := relay.Serve(ctx, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		file, isWanted := byPath[request.URL.Path]
		if !isWanted {
			http.NotFound(w, request)
			return
		}
		w.Header().Set("Content-Length", strconv.FormatInt(file.Size, 10))
		_ = from.CopyArriving(request.Context(), file.SHA256, file.Size, w) // uv sees the cut
	}))
	if err != nil {
		return err
	}
	list := "lock-version = \"1.0\"\ncreated-by = \"metalready\"\n"
	for _, file := range files {
		address := url.URL{Scheme: "http", Host: host, Path: pathOf(file)}
		list += fmt.Sprintf("[[packages]]\nname = %q\nversion = %q\nwheels = [{ name = %q, url = %q, hashes = { sha256 = %q } }]\n",
			file.Name, file.Version, file.File, address.String(), file.SHA256)
	}
	const listName = "pylock.arriving.toml"
	if err := os.WriteFile(filepath.Join(u.Scratch, listName), []byte(list), 0o600); err != nil {
		return err
	}
	env := []string{"NO_PROXY=*", "no_proxy=*", "UV_HTTP_TIMEOUT=86400", "UV_HTTP_RETRIES=0"}
	command := u.command(env, "pip", "install", "--no-index", "--no-build", "--require-hashes", "--requirement", listName, "--python", pyenv.Interpreter(prefix))
	command.Timeout = longestDownload
	return u.Run.Run(ctx, command)
}

const longestDownload = 24 * time.Hour
