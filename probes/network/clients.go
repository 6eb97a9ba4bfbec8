package network

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"metalready/assets"
	"metalready/probes/base/child"
)

const askDeadline = time.Minute

// Channel is the only conda channel that is used.
const Channel = "conda-forge"

// CondaSettings is where conda-forge is for this user.
type CondaSettings struct {
	Route
	Mirrors []string // addresses of the channel, best first
}

// AskConda asks mamba, micromamba or conda for its network settings.
func AskConda(ctx context.Context, run child.Runner, tool string, system Route) (CondaSettings, error) {
	keys := []string{"channel_alias", "channels", "custom_channels", "proxy_servers", "ssl_verify"}
	args := slices.Concat([]string{"config", "list", "--json", "mirrored_channels"}, keys)
	if filepath.Base(tool) == "conda" {
		args = slices.Concat([]string{"config", "--json", "--show"}, keys)
	}
	out, err := run.Output(ctx, child.Command{Path: tool, Args: args, Dir: "/", Timeout: askDeadline})
	if err != nil {
		return CondaSettings{}, err
	}
	var defaults struct {
		Alias string `json:"channel_alias"`
	}
	if filepath.Base(tool) != "conda" { // conda knows no mirrored_channels
		args = []string{"config", "list", "--json", "--no-rc", "--no-env", "channel_alias"}
		plain, err := run.Output(ctx, child.Command{Path: tool, Args: args, Dir: "/", Env: []string{"CONDARC", "MAMBARC"}, Timeout: askDeadline})
		if err == nil {
			err = json.Unmarshal(plain, &defaults)
		}
		if err != nil {
			return CondaSettings{}, err
		}
	}
	return parseCondaSettings(out, defaults.Alias, system)
}

// condaAddress is a string from mamba, and an object from conda.
type condaAddress string

func (a *condaAddress) UnmarshalJSON(data []byte) error {
	var parts struct{ Scheme, Auth, Location, Token string }
	if json.Unmarshal(data, &parts) != nil {
		return json.Unmarshal(data, (*string)(a))
	}
	if parts.Auth != "" {
		parts.Auth += "@"
	}
	if parts.Token != "" {
		parts.Token = "/t/" + parts.Token
	}
	*a = condaAddress(parts.Scheme + "://" + parts.Auth + parts.Location + parts.Token)
	return nil
}

func parseCondaSettings(data []byte, defaultAlias string, system Route) (CondaSettings, error) {
	var config struct {
		Alias    condaAddress            `json:"channel_alias"`
		Channels []string                `json:"channels"`
		Custom   map[string]condaAddress `json:"custom_channels"`
		Mirrored map[string][]string     `json:"mirrored_channels"`
		Proxies  map[string]string       `json:"proxy_servers"`
		Verify   any                     `json:"ssl_verify"`
	}
	if err := json.Unmarshal(data, &config); err != nil {
		return CondaSettings{}, fmt.Errorf("cannot read conda's settings: %w", err)
	}
	// Miniforge itself lists the public hosts under mirrored_channels, so a mirror that
	// the user names in any other way goes before them.
	alias := strings.TrimRight(string(config.Alias), "/") + "/" + Channel
	var mirrors []string
	for _, channel := range config.Channels {
		if channel = strings.TrimRight(channel, "/"); strings.Contains(channel, "://") && strings.HasSuffix(channel, "/"+Channel) {
			mirrors = append(mirrors, channel)
		}
	}
	if custom := string(config.Custom[Channel]); custom != "" {
		mirrors = append(mirrors, strings.TrimSuffix(strings.TrimRight(custom, "/"), "/"+Channel)+"/"+Channel)
	}
	if len(mirrors) == 0 && alias == strings.TrimRight(defaultAlias, "/")+"/"+Channel {
		mirrors = config.Mirrored[Channel]
	}
	if len(mirrors) == 0 {
		mirrors = []string{alias}
	}
	caFile, _ := config.Verify.(string)
	all := config.Proxies["all"]
	route := system.trusting(caFile).through(cmp.Or(config.Proxies["http"], all), cmp.Or(config.Proxies["https"], all))
	return CondaSettings{Route: route, Mirrors: mirrors}, nil
}

// PipSettings is where wheels are for this user.
type PipSettings struct {
	Route
	Indexes   []string // simple indexes, the main one first
	FindLinks []string // folders and pages of files
}

// AskPip asks the pip of a Python for its network settings.
func AskPip(ctx context.Context, run child.Runner, python string, system Route) (PipSettings, error) {
	out, err := run.Output(ctx, child.Command{Path: python, Args: []string{"-I", "-c", assets.PipSettings}, Dir: "/", Timeout: askDeadline})
	if err != nil {
		return PipSettings{}, err
	}
	var config struct {
		Indexes, Links      []string
		Proxy, Cert, Client string
	}
	if err := json.Unmarshal(out, &config); err != nil {
		return PipSettings{}, fmt.Errorf("cannot read pip's settings: %w", err)
	}
	route := system.trusting(config.Cert).through(config.Proxy, config.Proxy)
	route.ClientCert = config.Client
	return PipSettings{Route: route, Indexes: config.Indexes, FindLinks: config.Links}, nil
}
