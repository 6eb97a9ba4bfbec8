package wheels

import (
	"context"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"metalready/installer/store"
	"metalready/probes/base/child"
	"metalready/probes/model/spec"
	"metalready/probes/network"
)

// runOnline runs uv with pip's sources. They go by variable, where other users cannot read their passwords.
func (u UV) runOnline(ctx context.Context, settings network.PipSettings, env []string, args ...string) error {
	route, err := settings.Environ(u.Scratch)
	if err != nil {
		return err
	}
	env = slices.Concat(env, route)
	if last := len(settings.Indexes) - 1; last < 0 {
		args = append(args, "--no-index")
	} else {
		// As pip does, take the best version of all indexes. uv ranks its default index last.
		env = append(env, "UV_INDEX_STRATEGY=unsafe-best-match", "UV_INDEX_URL="+settings.Indexes[last], "UV_EXTRA_INDEX_URL="+strings.Join(settings.Indexes[:last], " "))
	}
	var links []string
	for _, link := range settings.FindLinks {
		links = append(links, strings.ReplaceAll(link, ",", "%2C"))
	}
	if links != nil {
		env = append(env, "UV_FIND_LINKS="+strings.Join(links, ","))
	}
	return settings.Run(ctx, u.Run, u.command(env, args...))
}

// runPip gives the environment's pip the same sources as everything else has.
func (w Workshop) runPip(ctx context.Context, env, args []string) error {
	route, err := w.Settings.Environ(w.Scratch)
	if err != nil {
		return err
	}
	env = append(slices.Concat(env, route), "PIP_FIND_LINKS="+strings.Join(w.Settings.FindLinks, " "))
	if indexes := w.Settings.Indexes; len(indexes) > 0 {
		env = append(env, "PIP_INDEX_URL="+indexes[0], "PIP_EXTRA_INDEX_URL="+strings.Join(indexes[1:], " "))
	}
	return w.Settings.Run(ctx, w.Run, child.Command{Path: w.Python, Args: args, Dir: w.Scratch, Env: env, Timeout: time.Hour})
}

var (
	loginRefused = regexp.MustCompile(`\b(40[13]) Client Error:.* for url: \w+://([^/\s]+)`)
	proxyRefused = regexp.MustCompile(`407 (Proxy Authentication Required|Client Error)`)
)

// refusalIn finds a server's or a proxy's refusal in the output of pip, or gives nil.
func refusalIn(ctx context.Context, request spec.Request, output string) error {
	if proxyRefused.MatchString(output) {
		return store.Describe(ctx, request.String(), &network.ProxyRefusal{Host: "it", Code: http.StatusProxyAuthRequired})
	}
	if match := loginRefused.FindStringSubmatch(output); match != nil {
		code, _ := strconv.Atoi(match[1])
		return store.Describe(ctx, request.String(), &store.StatusError{Host: match[2], Code: code})
	}
	return nil
}
