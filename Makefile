.DEFAULT_GOAL := build
TOOLS := $(CURDIR)/.tools
SYSTEM := $(shell uname -s)
# Appended, so that a micromamba of your own comes first.
export PATH := $(PATH):$(TOOLS)/bin
LOCKS = PATH="$(TOOLS)/python/bin:$$PATH" go run ./installer/cmd/locks -only "$(ONLY)"

.PHONY: cli build run test test-quick lint cross locks verify-locks icons window-libraries

cli:
	CGO_ENABLED=0 go build -o bin/metalready ./app/cmd/metalready

build: cli window-libraries
	go build -o bin/metalready-app ./app/cmd/metalready-app

ifeq ($(SYSTEM)$(DISPLAY),Linux)
run: cli
	bin/metalready setup $(ARGS)
else
run: build
	bin/metalready-app
endif

# One package at a time: the real installs and training need the whole machine.
test: window-libraries .tools/conda/ready .tools/python/ready
	go test -p 1 -timeout 40m ./...

test-quick: window-libraries
	go test -short ./...

lint: window-libraries .tools/conda/ready .tools/python/ready
	.tools/conda/bin/golangci-lint run
	.tools/python/bin/ruff check .
	.tools/python/bin/ruff format --check .
	for framework in assets/frameworks/*/; do .tools/python/bin/mypy assets/python $$framework || exit; done

cross:
	for arch in arm64 amd64; do \
		export CGO_ENABLED=0 GOOS=darwin GOARCH=$$arch; \
		go build -o bin/darwin-$$arch/metalready ./app/cmd/metalready && \
		go vet $$(go list -deps ./app/cmd/metalready | grep ^metalready/) || exit; \
	done

locks: .tools/conda/ready .tools/python/ready
	$(LOCKS) generate

verify-locks: .tools/conda/ready .tools/python/ready
	$(LOCKS) verify

icons:
	for size in 128 1024; do rsvg-convert -w $$size assets/icon.svg -o assets/icon-$$size.png; done

window-libraries:
	@scripts/system-packages.sh window

.tools/conda/ready: scripts/conda-tools.txt
	scripts/system-packages.sh micromamba
	rm -rf .tools/conda
	micromamba create --yes --quiet --prefix "$(TOOLS)/conda" --override-channels --channel conda-forge --file $<
	touch $@

.tools/python/ready: scripts/python-tools.txt .tools/conda/ready
	.tools/conda/bin/python -m venv --clear .tools/python
	.tools/python/bin/pip install --quiet --requirement $<
	touch $@
