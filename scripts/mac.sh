#!/usr/bin/env bash
# The steps that need a Mac. usage: scripts/mac.sh app|dmg
# SIGN_IDENTITY names a Developer ID; without it the signature is ad hoc.
# NOTARY_PROFILE names a notarytool keychain profile; with it the image is notarised.
set -euo pipefail
cd "$(dirname "$0")/.."
[ "$(uname -s)" = Darwin ] || { echo "make $1 needs a Mac: the window cannot be linked for macOS elsewhere." >&2; exit 1; }

# iCloud and OneDrive keep tagging a bundle in their folders, and codesign refuses one with tags.
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
app=$stage/MetalReady.app

# The hardened runtime denies the camera and the microphone to the user's programs without the entitlements.
sign() {
	if [ -n "${SIGN_IDENTITY:-}" ]; then
		codesign --force --options runtime --entitlements app/packaging/entitlements.plist --timestamp --sign "$SIGN_IDENTITY" "$1"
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
	scripts/bundle.sh bin/universal/metalready-app bin/universal/metalready "$stage"
	xattr -cr "$app"
	# Last, and from the inside out: any later edit makes the app "damaged".
	sign "$app/Contents/Helpers/metalready"
	sign "$app"
	codesign --verify --deep --strict "$app"
	mkdir -p dist
	rm -rf dist/MetalReady.app
	mv "$app" dist
	;;
dmg)
	volume=$stage/volume image=$stage/MetalReady.dmg
	mkdir "$volume"
	ditto --norsrc --noextattr dist/MetalReady.app "$volume/MetalReady.app"
	codesign --verify --deep --strict "$volume/MetalReady.app"
	ln -s /Applications "$volume/Applications"
	retry hdiutil create -volname MetalReady -srcfolder "$volume" -format UDZO -ov "$image"
	[ -z "${SIGN_IDENTITY:-}" ] || codesign --force --timestamp --sign "$SIGN_IDENTITY" "$image"
	if [ -n "${NOTARY_PROFILE:-}" ]; then
		xcrun notarytool submit "$image" --keychain-profile "$NOTARY_PROFILE" --wait
		xcrun stapler staple "$image"
	fi
	mv "$image" dist
	;;
esac
