package network

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"metalready/probes/base/child"
	"metalready/probes/base/lists"
)

const askDeadline = time.Minute

// Channel is the only conda channel that is used.
const Channel = "conda-forge"

// CondaSettings is where conda-forge is for this user.
type CondaSettings struct {
	Route
	Mirrors []string // addresses of the channel, best first
	// Others are the user's channels that have another name, and might be mirrors all the same.
	Others []string
	Unused []string // sentences about settings that are passed over
}

// WithoutCondarc are the variables that hide the user's settings from conda and mamba.
// home is an empty or absent folder.
func WithoutCondarc(home string) []string {
	return []string{
		"HOME=" + home, "XDG_CONFIG_HOME=" + home, "PYTHONNOUSERSITE=1",
		"CONDARC", "MAMBARC", "CONDA_CHANNEL_ALIAS", "MAMBA_CHANNEL_ALIAS", "CONDA_SSL_VERIFY", "MAMBA_SSL_VERIFY",
	}
}

// PublicChannel asks mamba, micromamba or conda where conda-forge is without any settings.
func PublicChannel(ctx context.Context, run child.Runner, tool string) (string, error) {
	command := child.Command{
		Path: tool, Args: []string{"config", "list", "--json", "--no-rc", "--no-env", "channel_alias"},
		Dir: "/", Env: []string{"CONDARC", "MAMBARC"}, Timeout: askDeadline,
	}
	if filepath.Base(tool) == "conda" { // which has no --no-rc
		const script = `from conda.base.constants import DEFAULT_CHANNEL_ALIAS as alias; print('{"channel_alias": "%s"}' % alias)`
		command.Path, command.Args = filepath.Join(filepath.Dir(tool), "python"), []string{"-I", "-B", "-c", script}
	}
	out, err := run.Output(ctx, command)
	if err != nil {
		return "", err
	}
	var defaults struct {
		Alias string `json:"channel_alias"`
	}
	if err := json.Unmarshal(out, &defaults); err != nil {
		return "", fmt.Errorf("cannot read conda's settings: %w", err)
	}
	return under(setting{text: defaults.Alias}, Channel).text, nil
}

// ReadConda reads the settings that a mamba, micromamba or conda would. public is its PublicChannel.
func ReadConda(tool, public string, system Route) (CondaSettings, error) {
	base := filepath.Dir(filepath.Dir(tool))
	if filepath.Base(tool) == "micromamba" {
		base = absolute(cmp.Or(os.Getenv("MAMBA_ROOT_PREFIX"), "~/.local/share/mamba"))
	}
	rc, err := readCondarc(slices.Concat(SharedCondarcs(base), ownCondarcs(absolute("~"))))
	if err != nil {
		return CondaSettings{}, err
	}
	var settings CondaSettings
	mirrors, others := rc.mirrors(public)
	if settings.Mirrors, err = addresses(mirrors); err != nil {
		return CondaSettings{}, err
	}
	for _, other := range others {
		if address, err := other.address(); err != nil {
			settings.Unused = append(settings.Unused, fmt.Sprintf("A channel is not used. %v.", err))
		} else if !slices.Contains(settings.Others, address) {
			settings.Others = append(settings.Others, address)
		}
	}
	settings.Route, err = rc.route(system.Reaching(slices.Concat(settings.Mirrors, settings.Others)...))
	return settings, err
}

// under gives the address of a channel on a server, whose own may already end in that name.
func under(server setting, name string) setting {
	server.text = strings.TrimSuffix(strings.TrimRight(server.text, "/"), "/"+name) + "/" + name
	return server
}

// mirrors gives the addresses of conda-forge, and of the other channels on servers of the user's.
func (rc condarc) mirrors(public string) (mirrors, others []setting) {
	isPublic := func(channel setting) bool {
		return strings.HasPrefix(channel.text, strings.TrimSuffix(public, Channel))
	}
	for _, channel := range rc.locate(rc["channels"], isPublic) {
		if strings.HasSuffix(channel.text, "/"+Channel) {
			mirrors = append(mirrors, channel)
		} else {
			others = append(others, channel)
		}
	}
	mirrors = lists.AppendNew(mirrors, rc.locate([]setting{{text: Channel}}, isPublic)...)
	// Miniforge itself lists the public hosts under mirrored_channels, so any other way wins.
	if len(mirrors) == 0 {
		mirrors = rc["mirrored_channels "+Channel]
	}
	if len(mirrors) == 0 {
		mirrors = []setting{{text: public}}
	}
	return mirrors, slices.DeleteFunc(others, func(other setting) bool { return slices.Contains(mirrors, other) })
}

// locate gives the addresses of channels, except those on the public server.
func (rc condarc) locate(channels []setting, isPublic func(setting) bool) (found []setting) {
	for _, channel := range channels {
		members := rc["custom_multichannels "+channel.text]
		if channel.text == "defaults" {
			members = rc["default_channels"]
		} else if members == nil {
			members = []setting{channel}
		}
		for _, member := range members {
			member.text = strings.TrimRight(member.text, "/")
			if isName := !strings.Contains(member.text, "://") && strings.IndexAny(member.text, "/~$") != 0; isName {
				server := firstSet(rc.one("custom_channels "+member.text), rc.one("channel_alias"))
				if server.text == "" {
					continue
				}
				member = under(server, member.text)
			}
			if !isPublic(member) {
				found = append(found, member)
			}
		}
	}
	return found
}

func (rc condarc) route(route Route) (Route, error) {
	proxies := map[string]string{}
	for key := range rc {
		if target, isProxy := strings.CutPrefix(key, "proxy_servers "); isProxy {
			var err error
			if proxies[target], err = rc.one(key).proxy(); err != nil {
				return route, err
			}
		}
	}
	route = route.trusting(rc.one("ssl_verify").text).through(cmp.Or(proxies["http"], proxies["all"]), cmp.Or(proxies["https"], proxies["all"]))
	route.byHost = proxies
	return route.presenting(rc.one("client_ssl_cert"), rc.one("client_ssl_cert_key"))
}
