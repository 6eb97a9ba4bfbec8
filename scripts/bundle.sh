#!/usr/bin/env bash
# Lays out OUT/MetalReady.app around two built programs. This part runs on any system.
# usage: scripts/bundle.sh WINDOW COMMAND_LINE OUT
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

# In a scratch folder, because fyne rewrites FyneApp.toml.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$scratch/assets" "$3"
cp "$root/FyneApp.toml" "$scratch"
cp "$root/assets/icon-1024.png" "$scratch/assets"
cp "$1" "$scratch/MetalReady"
cp "$root/app/cmd/metalready-app/main.go" "$scratch" # fyne wants to see Go code, though it builds none
(cd "$scratch" && "$root/.tools/bin/fyne" package --target darwin --executable MetalReady)

go build -C "$root" -o "$scratch/finish-bundle" ./app/cmd/finish-bundle
"$scratch/finish-bundle" "$scratch/MetalReady.app" "$2"
rm -rf "$3/MetalReady.app"
mv "$scratch/MetalReady.app" "$3"
