# .dev/with installs what a target needs into .tools/. docs/development.md describes the targets.

VERSION ?= $(shell git describe --tags --always --dirty)
FUZZTIME ?= 30s
PIMUX_KILLS ?= 200
PIMUX_SEEDS ?= 50
PIMUX_MEMBERS ?= 64
PIMUX_SOAK ?= 30m
# A test may run five Pi processes, so more tests than cores only adds waiting.
GO_TEST = .dev/with pi tmux -- go test -race -p 2 -timeout 30m

.PHONY: build run demo test test-bridge lint format crash plant sloppy load fuzz bench reference dist clean

build:
	CGO_ENABLED=0 go build -trimpath -ldflags "-X main.version=$(VERSION)" -o bin/pimux ./cmd/pimux

run: build
	@.dev/with any-pi -- bin/pimux $(ARGS)

demo: build
	@.dev/with any-pi -- bin/pimux demo

test: lint test-bridge
	go test ./sessions/server -run TestSimulation
	$(GO_TEST) ./...

test-bridge:
	.dev/with pi -- node --import ./sessions/pi/bridge/test/packages.ts --test 'sessions/pi/bridge/test/*.test.ts'

lint:
	.dev/with linters -- golangci-lint run --allow-parallel-runners
	.dev/with linters -- biome ci
	.dev/with linters pi -- tsc --noEmit --project .dev/tsconfig.json
	GOOS=darwin CGO_ENABLED=0 go vet ./...

format:
	.dev/with linters -- golangci-lint fmt
	.dev/with linters -- biome check --write

crash:
	PIMUX_KILLS=$(PIMUX_KILLS) $(GO_TEST) -timeout 2h -count=1 -run TestKills ./cmd/e2e

plant:
	.dev/plant

sloppy:
	PIMUX_SEEDS=$(PIMUX_SEEDS) $(GO_TEST) -timeout 2h -count=1 -run TestSloppyModel ./cmd/e2e

load:
	PIMUX_MEMBERS=$(PIMUX_MEMBERS) PIMUX_SOAK=$(PIMUX_SOAK) .dev/with pi tmux -- go test -v -timeout 2h -count=1 -parallel 1 -run 'TestManyMembers|TestSoak' ./cmd/e2e

# go test fuzzes one target at a time.
fuzz:
	@git grep -o '^func Fuzz[A-Za-z0-9_]*' -- '*_test.go' | while IFS=': ' read -r file _ target; do \
		echo "$$target in $$file"; \
		go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) "./$$(dirname "$$file")" || exit; \
	done

bench:
	@.dev/with pi tmux peers -- go run ./cmd/bench $(BENCH)

reference:
	go test ./cmd/pimux/internal/cli ./sessions/pi -run TestReference -update

dist:
	.dev/dist $(VERSION)

clean:
	rm -rf bin dist .tools
