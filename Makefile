.DEFAULT_GOAL := build
TOOLS := $(CURDIR)/.tools
SYSTEM := $(shell uname -s)
# Appended, so that a micromamba of your own comes first.
export PATH := $(PATH):$(TOOLS)/bin
LOCKS = PATH="$(TOOLS)/python/bin:$$PATH" go run ./installer/cmd/locks -only "$(ONLY)"

.PHONY: cli build run test test-all test-slow lint cross locks verify-locks icons tools window-libraries compiler \
	install dist app dmg bench rehearse-window first-mac

cli:
	CGO_ENABLED=0 go build -o bin/metalready ./app/cmd/metalready

# Fyne parses its emoji font once for each style at launch, and the app shows none.
build: cli window-libraries
	go build -tags migrated_fynedo,no_emoji -o bin/metalready-app ./app/cmd/metalready-app

ifeq ($(SYSTEM)$(DISPLAY),Linux)
run: cli
	bin/metalready setup $(ARGS)
else
run: build
	bin/metalready-app
endif

RACY = app/job installer/txn app/engine
# No cached results: to store one, Go goes through every file of every environment that a test opened.
test: window-libraries .tools/python/ready
	go test -count 1 $$(go list ./... | grep -vx $(RACY:%=-e metalready/%))
	go test -count 1 -race $(RACY:%=./%)

# What `test` leaves out: real installs and training, the stand-in GPUs, real Mac wheels.
test-all: tools .tools/bin/fyne
	scripts/long-tests.sh -timeout 70m -skip Slowly

# What does not fit in CI.
test-slow: tools
	go test -tags long -p 1 -v -timeout 8h -run "$(or $(ONLY),Slowly|Rehearsed)" ./app/e2e ./probes/diagnose -slow

# The checklist for a first real Mac, in a home folder of its own.
first-mac: cli
	scripts/first-mac.sh bin/metalready bin/first-mac.zip

# The real window on the stand-in GPU, with a home folder of its own.
rehearse-window: window-libraries compiler .tools/python/ready
	PATH="$(TOOLS)/python/bin:$$PATH" go run -tags migrated_fynedo,no_emoji ./app/e2e/rehearsal/window "$(TOOLS)/rehearsal"

bench: build .tools/conda/ready .tools/python/ready
	scripts/system-packages.sh display
	scripts/system-packages.sh disks
	go test -tags long -p 1 -timeout 3h -run '^$$' -bench "$(or $(ONLY),.)" ./app/e2e ./app/gui ./probes/explain

lint: window-libraries .tools/conda/ready .tools/python/ready
	.tools/conda/bin/golangci-lint run
	.tools/conda/bin/actionlint .github/workflows/*.yml
	.tools/python/bin/ruff check .
	.tools/python/bin/ruff format --check .
	for framework in assets/frameworks/*/; do .tools/python/bin/mypy assets/python $$framework || exit; done
	.tools/python/bin/mypy assets/watch

cross:
	for arch in arm64 amd64; do \
		export CGO_ENABLED=0 GOOS=darwin GOARCH=$$arch; \
		go build -o bin/darwin-$$arch/metalready ./app/cmd/metalready && \
		go vet -tags long $$(go list -tags long -deps -test ./app/e2e | grep -x 'metalready/[^ .]*') || exit; \
	done

locks: .tools/conda/ready .tools/python/ready
	$(LOCKS) generate

verify-locks: .tools/conda/ready .tools/python/ready
	$(LOCKS) verify

PREFIX ?= $(HOME)/.local
install: build
	mkdir -p "$(PREFIX)/bin"
	install bin/metalready bin/metalready-app "$(PREFIX)/bin"

DIST = metalready-$(shell go env GOOS)-$(shell go env GOARCH)
dist: build
	rm -rf dist/$(DIST) && mkdir -p dist/$(DIST)
	cp -R bin/metalready bin/metalready-app README.md docs dist/$(DIST)
	tar -C dist -czf dist/$(DIST).tar.gz $(DIST)

app: window-libraries .tools/bin/fyne
	scripts/mac.sh app

dmg: app
	scripts/mac.sh dmg

icons:
	for size in 128 1024; do rsvg-convert -w $$size assets/icon.svg -o assets/icon-$$size.png; done

tools: window-libraries compiler .tools/conda/ready .tools/python/ready

window-libraries:
	@scripts/system-packages.sh window

compiler:
	@scripts/system-packages.sh compiler

.tools/bin/fyne:
	GOBIN="$(TOOLS)/bin" go install fyne.io/tools/cmd/fyne@v1.7.4

.tools/conda/ready: scripts/conda-tools.txt
	scripts/system-packages.sh micromamba
	rm -rf .tools/conda
	micromamba create --yes --quiet --prefix "$(TOOLS)/conda" --override-channels --channel conda-forge --file $<
	touch $@

.tools/python/ready: scripts/python-tools.txt .tools/conda/ready
	.tools/conda/bin/python -m venv --clear .tools/python
	.tools/python/bin/pip install --quiet --requirement $<
	touch $@
