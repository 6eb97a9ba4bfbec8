package child

import (
	"os"
	"slices"
	"strings"

	"metalready/probes/base/system"
)

// SystemPath is a child's PATH. mamba finds sw_vers through it.
const SystemPath = "/usr/bin:/bin:/usr/sbin:/sbin"

// inherited are the variables that pass to a child: who the user is, and their network.
var inherited = []string{
	"HOME", "USER", "LOGNAME", "TMPDIR", "TZ", "XDG_CONFIG_HOME",
	"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "all_proxy", "no_proxy",
	"SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "NETRC",
	"PIP_CONFIG_FILE", "PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "PIP_FIND_LINKS", "PIP_NO_INDEX",
	"PIP_PROXY", "PIP_CERT", "PIP_CLIENT_CERT",
	"CONDARC", "MAMBARC", "CONDA_CHANNEL_ALIAS", "MAMBA_CHANNEL_ALIAS", "CONDA_SSL_VERIFY", "MAMBA_SSL_VERIFY",
}

// Inherits reports whether a variable passes to children.
func Inherits(name string) bool {
	return slices.Contains(inherited, name) || strings.HasPrefix(name, "OPENBLAS_")
}

// Environ is the environment that every child starts from on a system.
func Environ(on system.System) []string {
	locale := "C.UTF-8"
	if on == system.Mac {
		locale = "en_US.UTF-8"
	}
	env := []string{
		"PATH=" + SystemPath, "LANG=" + locale, "PYTHONUTF8=1", "PYTHONUNBUFFERED=1", "NO_COLOR=1",
		"SYSTEM_VERSION_COMPAT=0", // or older Intel Pythons take macOS for 10.16
	}
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if Inherits(name) {
			env = append(env, entry)
		}
	}
	return env
}

func environWith(changes []string) []string {
	env := Environ(system.Host())
	for _, change := range changes {
		if strings.Contains(change, "=") {
			env = append(env, change)
		} else {
			env = slices.DeleteFunc(env, func(entry string) bool { return strings.HasPrefix(entry, change+"=") })
		}
	}
	return env
}
