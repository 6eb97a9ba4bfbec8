.DEFAULT_GOAL := build
TOOLS := $(CURDIR)/.tools
SYSTEM := $(shell uname -s)
# Appended, so that a micromamba of your own comes first.
export PATH := $(PATH):$(TOOLS)/bin
LOCKS = PATH="$(TOOLS)/python/bin:$$PATH" go run ./installer/cmd/locks -only "$(ONLY)"

.PHONY: cli build run test test-slow test-quick lint cross locks verify-locks icons tools window-libraries compiler \
	install dist app dmg bench stress plugin-pairs verify-projects rehearse rehearse-window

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

ifeq ($(SYSTEM),Darwin)
test: test-quick
	@echo "Skipped on a Mac: real installs and training, the stand-in GPU, the real wheels and the"
	@echo "bundle's layout. They need Linux. To try this Mac itself, follow docs/mac.md."
else
# One package at a time: the real installs and training need the whole machine. No cached
# results: to store one, Go goes through every file of every environment that a test opened.
test: tools .tools/bin/fyne
	go test -count 1 -p 1 -timeout 70m ./...
	go test -race -short ./app/engine ./app/job ./installer/txn
endif

# The guard's rarer paths and the whole capability matrix of every TensorFlow stack, on the stand-in GPU.
rehearse: compiler .tools/python/ready
	go test ./app/e2e -v -timeout 2h -run Rehearsed -rehearse

# The real window on the stand-in GPU, with a home folder of its own.
rehearse-window: window-libraries compiler .tools/python/ready
	PATH="$(TOOLS)/python/bin:$$PATH" go run -tags migrated_fynedo,no_emoji ./app/e2e/rehearsal/window "$(TOOLS)/rehearsal"

# Kills the real program at random moments of every kind of change, and checks a
# healthy environment ten times.
stress: .tools/conda/ready
	go test ./app/e2e -v -timeout 2h -run 'KilledAtRandom|AlwaysPasses' -kills 50 -rounds 10 -kill-stack "$(or $(STACK),tensorflow)"

bench: build .tools/conda/ready .tools/python/ready
	scripts/system-packages.sh display
	go test -p 1 -timeout 3h -run '^$$' -bench "$(or $(ONLY),.)" ./app/e2e ./app/gui ./probes/explain

test-slow: .tools/conda/ready
	go test ./app/e2e -v -timeout 3h -run Slowly -skip RealProjectsGetLocks -slow

test-quick: window-libraries
	go test -short ./...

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
		go vet $$(go list -deps -test ./app/e2e | grep -x 'metalready/[^ .]*') || exit; \
	done

locks: .tools/conda/ready .tools/python/ready
	$(LOCKS) generate

verify-locks: .tools/conda/ready .tools/python/ready
	$(LOCKS) verify

# Plans public projects for two Macs, and proves their locks for an M4 in the same way.
verify-projects: .tools/conda/ready .tools/python/ready
	go test ./app/e2e -v -timeout 2h -run 'RealProjectsGetLocks' -slow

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

# Predicts every reported pair of TensorFlow and its plug-in from the real wheels (4 GB).
plugin-pairs: .tools/python/ready
	go test ./probes/diagnose -v -timeout 1h -run ReportedPairs -all-pairs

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
