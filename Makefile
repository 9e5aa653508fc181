VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo development)
PREFIX  ?= $(HOME)/.local
# DATA holds corpus/ and advisories/; see docs/data.md and docs/locate.md.
DATA    ?= data-sets
DIST     = qtr-$(VERSION)-$(shell go env GOOS)-$(shell go env GOARCH)

.PHONY: build example test lint install dist models rankers bench clean

build:
	go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)' -o bin/qtr ./cmd/qtr

example: build
	bin/qtr score --bug examples/report.md --patch examples/candidates/reject-blank.diff

# make test TESTFLAGS=-race adds the race detector.
test:
	go test -trimpath -timeout 40m $(TESTFLAGS) ./...

lint:
	golangci-lint run ./...
	go vet ./...

install: build
	mkdir -p '$(DESTDIR)$(PREFIX)/bin'
	install -m 755 bin/qtr '$(DESTDIR)$(PREFIX)/bin/qtr'

# qtr looks for ONNX Runtime in lib/qtr/ beside the folder of its binary.
dist: build
	rm -rf dist/$(DIST)
	mkdir -p dist/$(DIST)/bin dist/$(DIST)/lib/qtr
	cp bin/qtr dist/$(DIST)/bin/
	install -m 644 "$$(bin/qtr setup --library)" dist/$(DIST)/lib/qtr/libonnxruntime
	cp -R README.md CHANGELOG.md docs examples dist/$(DIST)/
	tar -C dist -czf dist/$(DIST).tar.gz $(DIST)
	rm -r dist/$(DIST)

# Retrains the patch models inside the binary.
models: build
	bin/qtr train --corpus $(DATA)/corpus --out qa/models/default.onnx
	bin/qtr train --corpus $(DATA)/corpus --model quatrain --out qa/models/quatrain.onnx
	$(MAKE) build

# Retrains the commit rankers inside the binary. CLONES holds each repository as OWNER/NAME.
rankers: build
	for model in default patchscout fixfinder vcmatch; do \
		bin/qtr train locate --advisories $(DATA)/advisories --repos '$(CLONES)' --model $$model --out locate/models/$$model.json.gz || exit; \
	done
	$(MAKE) build

# PYTHON has bench/baseline/requirements.txt installed, and BENCH picks benchmarks. See docs/speed.md.
bench: build
	go test ./bench -trimpath -timeout 0 -bench '$(or $(BENCH),.)' $(BENCHFLAGS) \
		-data '$(abspath $(DATA))' -repos '$(REPOS)' -python '$(abspath $(PYTHON))'

clean:
	rm -rf bin dist
