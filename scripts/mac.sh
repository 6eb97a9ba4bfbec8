#!/usr/bin/env bash
# The steps that need a Mac. usage: scripts/mac.sh app|dmg
# SIGN_IDENTITY names a Developer ID; without it the signature is ad hoc.
# NOTARY_PROFILE names a notarytool keychain profile; with it the image is notarised.
set -euo pipefail
cd "$(dirname "$0")/.."
[ "$(uname -s)" = Darwin ] || { echo "make $1 needs a Mac: the window cannot be linked for macOS elsewhere." >&2; exit 1; }

sign() {
	if [ -n "${SIGN_IDENTITY:-}" ]; then
		codesign --force --options runtime --timestamp --sign "$SIGN_IDENTITY" "$1"
	else
		codesign --force --sign - "$1"
	fi
}

# hdiutil fails with "Resource busy" while a scanner still holds the new volume.
retry() {
	for attempt in 1 2 3 4 5; do
		"$@" && return
		sleep $((attempt * 3))
	done
	"$@"
}

case "$1" in
app)
	export MACOSX_DEPLOYMENT_TARGET=12.0
	export CGO_CFLAGS="-O2 -mmacosx-version-min=12.0" CGO_LDFLAGS="-mmacosx-version-min=12.0"
	for arch in arm64 amd64; do
		CGO_ENABLED=0 GOARCH=$arch go build -trimpath -o "bin/darwin-$arch/" ./app/cmd/metalready
		CGO_ENABLED=1 GOARCH=$arch go build -trimpath -tags migrated_fynedo,no_emoji -o "bin/darwin-$arch/" ./app/cmd/metalready-app
	done
	mkdir -p bin/universal
	for program in metalready metalready-app; do
		lipo -create -output "bin/universal/$program" "bin/darwin-arm64/$program" "bin/darwin-amd64/$program"
	done
	scripts/bundle.sh bin/universal/metalready-app bin/universal/metalready dist
	# Last, and from the inside out: any later edit makes the app "damaged".
	sign dist/MetalReady.app/Contents/Helpers/metalready
	sign dist/MetalReady.app
	codesign --verify --deep --strict dist/MetalReady.app
	;;
dmg)
	stage=$(mktemp -d)
	trap 'rm -rf "$stage"' EXIT
	ditto dist/MetalReady.app "$stage/MetalReady.app"
	ln -s /Applications "$stage/Applications"
	retry hdiutil create -volname MetalReady -srcfolder "$stage" -format UDZO -ov dist/MetalReady.dmg
	[ -z "${SIGN_IDENTITY:-}" ] || sign dist/MetalReady.dmg
	if [ -n "${NOTARY_PROFILE:-}" ]; then
		xcrun notarytool submit dist/MetalReady.dmg --keychain-profile "$NOTARY_PROFILE" --wait
		xcrun stapler staple dist/MetalReady.dmg
	fi
	;;
esac
