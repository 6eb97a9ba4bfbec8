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
micromamba/*)
	if ! command -v micromamba >/dev/null; then
		platform=$(uname -sm | sed 's/Darwin /osx-/; s/Linux /linux-/; s/x86_64/64/')
		mkdir -p .tools/bin
		curl -fsSL -o .tools/bin/micromamba "https://github.com/mamba-org/micromamba-releases/releases/latest/download/micromamba-$platform"
		chmod +x .tools/bin/micromamba
	fi
	;;
esac
