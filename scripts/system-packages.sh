#!/usr/bin/env bash
# Installs what a make target needs from outside Go, if it is missing.
set -euo pipefail

apt_install() {
	if ! command -v apt-get >/dev/null; then
		echo "Install your system's equivalents of these Debian packages: $*" >&2
		exit 1
	fi
	local as_root=(env DEBIAN_FRONTEND=noninteractive)
	[ "$(id -u)" = 0 ] || as_root=(sudo "${as_root[@]}")
	"${as_root[@]}" apt-get update -qq
	"${as_root[@]}" apt-get install -y -qq "$@"
}

# The hashes are those of bin/micromamba in conda-forge's packages, which the releases repeat.
install_micromamba() {
	local release=2.5.0-1 platform sha256 actual part=.tools/bin/micromamba.part
	case "$(uname -sm)" in
	"Linux x86_64") platform=linux-64 sha256=dd9899873602972ae3b9ec02fc11b2fb1ab51f5eab5eacdf23ef385313f22491 ;;
	"Darwin arm64") platform=osx-arm64 sha256=1fb48de51d18d07b224ea2bf8d6b3b2e3262512affbcb7e8c0e3fe64b46f3e76 ;;
	"Darwin x86_64") platform=osx-64 sha256=dc7e924d87d4c4c28bfa09e54c1115779099140c411a2766a8e617d8be285501 ;;
	*) echo "No micromamba is pinned for $(uname -sm). Put one on PATH, and run make again." >&2; exit 1 ;;
	esac
	mkdir -p .tools/bin
	curl -fsSL -o "$part" "https://github.com/mamba-org/micromamba-releases/releases/download/$release/micromamba-$platform"
	if command -v sha256sum >/dev/null; then actual=$(sha256sum <"$part"); else actual=$(shasum -a 256 <"$part"); fi
	if [ "${actual%% *}" != "$sha256" ]; then
		rm "$part"
		echo "The download is not micromamba $release: expected SHA-256 $sha256, got ${actual%% *}. Put one on PATH, and run make again." >&2
		exit 1
	fi
	chmod +x "$part"
	mv "$part" .tools/bin/micromamba
}

case "$1/$(uname -s)" in
window/Darwin)
	xcode-select -p >/dev/null || { xcode-select --install; echo "Run make again once Apple's tools are installed." >&2; exit 1; }
	;;
window/Linux)
	{ command -v cc && pkg-config --exists gl x11 xcursor xrandr xinerama xi xxf86vm; } >/dev/null 2>&1 ||
		apt_install gcc pkg-config libgl1-mesa-dev libgl1-mesa-dri xorg-dev libxkbcommon-dev
	;;
compiler/Linux)
	{ command -v g++ && command -v git; } >/dev/null || apt_install g++ git
	;;
display/Linux)
	command -v xvfb-run >/dev/null || apt_install xvfb xauth
	;;
disks/Linux)
	command -v mkfs.xfs >/dev/null || apt_install xfsprogs
	;;
micromamba/*)
	command -v micromamba >/dev/null || install_micromamba
	;;
esac
