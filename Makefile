# The binary is mounted into containers of any distribution, so it is static.
export CGO_ENABLED := 0

PREFIX ?= $(if $(filter 0,$(shell id -u)),/usr/local,$(HOME)/.local)
# An engine that isn't this machine's own Linux needs omh built for its processor, as in GUESTS='amd64 arm64'.
GUESTS ?= $(if $(filter linux,$(shell go env GOOS)),,$(shell go env GOARCH))
PKG ?= ./...
FUZZTIME ?= 30s

# Pods are rootless, so root compiles and an ordinary user runs.
AS_USER := -exec "'$(CURDIR)/scripts/as-user'"
export OMH_TEST_BINARY := $(CURDIR)/bin/git-omh
export OMH_TEST_RELEASED := $(CURDIR)/bin/released/git-omh

.PHONY: build guests bench-remote bench-cluster build-race share install dist manual setup test test-quick test-harnesses test-latest test-race test-remote test-cluster update-harnesses lint demo bench fuzz

build:
	go build -ldflags '-s -w' -o bin/git-omh ./cmd/git-omh

guests:
	for arch in $(GUESTS); do GOOS=linux GOARCH=$$arch go build -ldflags '-s -w' -o bin/git-omh-linux-$$arch ./cmd/git-omh || exit; done

build-race:
	@scripts/setup gcc
	CGO_ENABLED=1 go build -race -tags netgo,osusergo -ldflags '-linkmode external -extldflags -static' -o bin/race/git-omh ./cmd/git-omh

# Version 1 of every command and format, which later ones stay compatible with.
bin/released/git-omh:
	source=$$(mktemp -d) && git archive 0b122a4 | tar -x -C "$$source" && \
		go build -C "$$source" -buildvcs=false -o '$(CURDIR)/$@' ./cmd/git-omh && \
		cp "$$source/docs/reference.md" $(@D) && rm -r "$$source"

# The man page and the completions, laid out as they are installed.
share:
	go run ./internal/dev/manual man bin/share/man/man1/git-omh.1
	mkdir -p bin/share/bash-completion/completions bin/share/zsh/site-functions bin/share/fish/vendor_conf.d
	cp internal/cli/shells/git-omh.bash bin/share/bash-completion/completions/git-omh
	cp internal/cli/shells/git-omh.zsh bin/share/zsh/site-functions/_git-omh
	cp internal/cli/shells/git-omh.fish bin/share/fish/vendor_conf.d/git-omh.fish
	chmod -R a+rX bin/share

install: build guests share
	mkdir -p '$(DESTDIR)$(PREFIX)/bin'
	install -m 755 bin/git-omh '$(DESTDIR)$(PREFIX)/bin/git-omh'
	for arch in $(GUESTS); do install -m 755 bin/git-omh-linux-$$arch '$(DESTDIR)$(PREFIX)/bin/' || exit; done
	cp -R bin/share '$(DESTDIR)$(PREFIX)/'
	@command -v git-omh >/dev/null || echo 'Add $(PREFIX)/bin to your PATH, so that git finds git-omh.'

dist: share
	tools=$$(scripts/conda-install goreleaser=2.11.2) && "$$tools/goreleaser" release --clean --skip=publish $(if $(shell git tag --points-at HEAD),,--snapshot)

manual:
	go run ./internal/dev/manual markdown docs/reference.md

setup:
	@scripts/setup

# Pod tests often wait, so more run at once than a small machine has processors.
# One test of one package: make test PKG=./podman ARGS='-run TestBuild -v'
test: build bin/released/git-omh
	@scripts/setup $$(scripts/needs $(PKG))
	go test $(AS_USER) -parallel 4 -timeout 25m $(PKG) $(ARGS)

# All that needs no pod and no download. Go reruns only the packages that a change can affect.
# Some tests are about permissions, so root gives up its privileges.
test-quick: build
	$(if $(filter 0,$(shell id -u)),unshare --map-user=65534 --map-group=65534) go test -short -vet=off $(PKG) $(ARGS)

# What make test has no time for: doctor on every harness, and resuming, eject and global on the harnesses that it gives only a canary.
test-harnesses: build
	@scripts/setup $$(scripts/needs ./cmd/git-omh)
	go test $(AS_USER) -tags harnesses -timeout 15m ./cmd/git-omh -run TestInFull $(ARGS)

# Moves each pin to the newest release, where doctor proves no less on it. ARGS names some harnesses.
update-harnesses: build
	@scripts/setup npm
	@go run $(AS_USER) ./internal/dev/update $(ARGS) >bin/harnesses.patch; status=$$?; \
		git apply --allow-empty bin/harnesses.patch && exit $$status

# After make test, as root: what touches Podman or git, on their newest releases.
test-latest: build
	scripts/test-latest ./podman ./gitops ./internal/dev/demo
	scripts/test-latest ./cmd/git-omh -run 'TestLatest|TestSessions|TestLaunch|TestClaudeOnATerminal|TestPodmanDying' -skip '/git_off'

# As root: sessions on a second user's Podman, over an sshd on loopback.
test-remote: build
	scripts/with-engine go test -tags remote $(AS_USER) -timeout 15m ./cmd/git-omh \
		-run '^(TestRemote.*|TestSessions|TestSessionsShareAServersLogin|TestClaudeOnATerminal)$$' $(ARGS)
	scripts/with-engine go test -tags remote $(AS_USER) ./internal/session -run TestRemote -sequences 4 $(ARGS)

# As root: sessions on a real Kubernetes cluster, which is started for them.
test-cluster: build
	@scripts/setup npm
	scripts/with-cluster go test $(AS_USER) -tags cluster -count=1 -parallel 4 -timeout 20m ./kubernetes $(ARGS)

# The packages whose own code runs side by side, and then the binary itself.
RACY := ./gitops ./internal/pod/client ./internal/pod/guest/gateway ./internal/pod/guest/mcpbridge ./internal/feature/memory
test-race: build-race
	CGO_ENABLED=1 go test -race -tags netgo,osusergo $(AS_USER) $(RACY)
	OMH_TEST_BINARY='$(CURDIR)/bin/race/git-omh' go test $(AS_USER) ./cmd/git-omh -run 'TestLaunch|TestSessions' -skip '/(git_off|kinds_of|repairs)'

lint:
	scripts/lint $(PKG)
	go vet $(PKG)
	GOOS=darwin GOARCH=arm64 go vet ./cmd/git-omh

demo: build setup
	@go run $(AS_USER) ./internal/dev/demo $(ARGS)

bench: build bin/released/git-omh
	@scripts/setup jq npm time
	@go run $(AS_USER) ./internal/dev/bench $(ARGS)

# As root: the suite that needs a second user's Podman.
bench-remote: build
	@scripts/with-engine go run $(AS_USER) ./internal/dev/bench remote

# As root: the suite that needs a cluster.
bench-cluster: build
	@scripts/setup npm
	@scripts/with-cluster go run $(AS_USER) ./internal/dev/bench cluster

fuzz:
	scripts/fuzz $(FUZZTIME) $(PKG)
