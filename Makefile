VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo development)
PREFIX  ?= $(HOME)/.local
# DATA holds corpus/ and advisories/; see docs/data.md and docs/locate.md.
DATA    ?= data-sets
DIST     = qtr-$(VERSION)-$(shell go env GOOS)-$(shell go env GOARCH)

.PHONY: build example test lint install notices dist models rankers bench clean

build:
	go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)' -o bin/qtr ./cmd/qtr

example: build
	bin/qtr rank --bug examples/report.md examples/candidates/reject-blank.diff examples/skip-test.diff

# make test TESTFLAGS=-race adds the race detector.
test:
	go test -trimpath -timeout 40m $(TESTFLAGS) ./...

lint:
	golangci-lint run ./...
	go vet ./...

install: build notices
	mkdir -p '$(DESTDIR)$(PREFIX)/bin' '$(DESTDIR)$(PREFIX)/share/doc/qtr'
	install -m 755 bin/qtr '$(DESTDIR)$(PREFIX)/bin/qtr'
	cp -R bin/notices/. '$(DESTDIR)$(PREFIX)/share/doc/qtr'

# Gathers the licence of all that the binary links, and fails if a module has none.
notices:
	rm -rf bin/notices
	mkdir -p bin/notices
	cp -R LICENSE NOTICE licenses bin/notices/
	go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}{{end}}{{end}}' ./cmd/qtr >bin/notices/licenses/modules.txt
	sort -u -o bin/notices/licenses/modules.txt bin/notices/licenses/modules.txt
	@# Go has the same licence as its x modules. Distributions move the copy in GOROOT.
	install -m 644 "$$(go list -m -f '{{.Dir}}' golang.org/x/text)/LICENSE" bin/notices/licenses/go.txt
	go list -m -f '{{.Path}} {{.Dir}}' $$(cut -d' ' -f1 bin/notices/licenses/modules.txt) | while read -r module dir; do \
		files=$$(cd "$$dir" && find . -type f ! -path '*/testdata/*' | grep -Ei 'licen[cs]e|/(copying|notice|patents)[^/]*$$' | grep -Ev '\.(go|sh|ya?ml)$$') || \
			{ echo "$$module has no licence file" >&2; exit 1; }; \
		for file in $$files; do \
			mkdir -p "bin/notices/licenses/$$module/$${file%/*}" && install -m 644 "$$dir/$$file" "bin/notices/licenses/$$module/$$file" || exit; \
		done; \
	done

# qtr looks for ONNX Runtime in lib/qtr/ beside the folder of its binary.
dist: build notices
	rm -rf dist/$(DIST)
	mkdir -p dist/$(DIST)/bin dist/$(DIST)/lib/qtr
	cp bin/qtr dist/$(DIST)/bin/
	install -m 644 "$$(bin/qtr setup --library)" dist/$(DIST)/lib/qtr/libonnxruntime
	cp -R README.md CHANGELOG.md docs examples bin/notices/. dist/$(DIST)/
	tar -C dist -czf dist/$(DIST).tar.gz $(DIST)
	rm -r dist/$(DIST)

# Retrains the patch models inside the binary.
models: build
	test ! -e $(DATA)/corpus/RESEARCH.txt # That corpus holds reserved bugs.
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
