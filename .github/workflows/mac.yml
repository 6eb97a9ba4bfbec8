name: Mac

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  app:
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26" # the last that runs on macOS 12
      - name: Run the tests, with the real uv
        run: make test
      - name: Build the app and the image
        run: |
          make dmg
          git diff --exit-code
          echo "$PWD/dist/MetalReady.app/Contents/Helpers" >> "$GITHUB_PATH"
      - name: Set up, check and repair on the CPU
        run: |
          metalready detect
          metalready setup --stack tensorflow-cpu --yes
          prefix=$(metalready doctor --deep --json | jq -r .env.path)
          rm "$prefix"/lib/python3.12/site-packages/six.py
          if metalready doctor; then exit 1; fi
          metalready repair --yes
      - name: Try the default stack (a runner has no dependable GPU)
        continue-on-error: true
        run: metalready setup --name default --yes
      - name: Export a bundle
        if: ${{ !cancelled() }}
        run: metalready bundle --out dist/bundle.zip
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: ${{ matrix.runner }}
          path: |
            dist/MetalReady.dmg
            dist/bundle.zip

  release:
    if: startsWith(github.ref, 'refs/tags/')
    needs: app
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: macos-15
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          gh release view "$GITHUB_REF_NAME" || gh release create "$GITHUB_REF_NAME" --generate-notes
          gh release upload --clobber "$GITHUB_REF_NAME" MetalReady.dmg
