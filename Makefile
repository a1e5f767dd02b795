GO ?= go
MAMBA ?= micromamba
CACHE := .cache
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
RELEASE = -trimpath -ldflags '-s -w -X github.com/tokenlake/tokenlake/internal/cli.Version=$(VERSION)'
PACKAGE = tokenlake-$(VERSION)-$(shell $(GO) env GOOS)-$(shell $(GO) env GOARCH)
CROSS ?= darwin-arm64 windows-amd64 linux-arm64

.PHONY: build demo demo-lake test test-race test-fallback test-spark docs check-docs fixture notebooks lint lint-python bench dist cross clean

build: ## Build bin/ingest and bin/report.
	$(GO) build -o bin/ ./cmd/...

demo: demo-lake ## Ingest a sample home and print its weekly report.
	@bin/report week --week last --lake $(CACHE)/demo/lake --config $(CACHE)/demo/config.toml

demo-lake: build
	@rm -rf $(CACHE)/demo
	@$(GO) run ./tools/sample --out $(CACHE)/demo/home >/dev/null
	@touch $(CACHE)/demo/config.toml
	bin/ingest --home $(CACHE)/demo/home --lake $(CACHE)/demo/lake --config $(CACHE)/demo/config.toml --host demo

test: ## Run every test that needs only Go and a C compiler.
	$(GO) test -timeout 30m ./...

test-race: ## Run the tests of the warehouse, ingest and the lake under the race detector.
	$(GO) test -race -short ./pipeline/warehouse ./test/durability

test-fallback: ## Test the adapters with the JSON decoder of the Go versions and CPUs that sonic does not support.
	CGO_ENABLED=0 $(GO) test -tags go1.28 ./pipeline/source/...
	CGO_ENABLED=0 GOOS=linux GOARCH=riscv64 $(GO) vet ./cmd/ingest
	! $(GO) list -tags go1.28 -deps ./cmd/... | grep bytedance/sonic

test-spark: $(CACHE)/env/spark ## Compare real Spark's rows with DuckDB's; needs micromamba.
	$(GO) test ./test -run '^TestSpark' -v -count 1 -timeout 30m -spark $(abspath $<)

docs: ## Rewrite the generated pages of docs/.
	$(GO) run ./tools/gendocs

check-docs: ## Fail if a generated page of docs/ is out of date.
	rm -rf $(CACHE)/docs && mkdir -p $(CACHE) && cp -R docs $(CACHE)/docs
	$(GO) run ./tools/gendocs --out $(CACHE)/docs
	diff -r docs $(CACHE)/docs

fixture: ## Write the lake of the current format version into testdata/; never rewrite a released one.
	$(GO) test ./test/durability -run '^TestWriteFixture$$' -write-fixture

notebooks: demo-lake $(CACHE)/env/notebooks ## Run the notebooks on the demo lake and keep their outputs; needs micromamba.
	@mkdir -p $(CACHE)/demo/jupyter
	env -i HOME="$(abspath $(CACHE))/demo/jupyter" TZ=UTC TOKENLAKE_DIR="$(abspath $(CACHE))/demo/lake" \
		PATH="$(CURDIR)/bin:$(abspath $(CACHE))/env/notebooks/bin:$$PATH" \
		jupyter nbconvert --execute --inplace --ExecutePreprocessor.record_timing=False notebooks/*.ipynb

lint-python: $(CACHE)/env/ci
	$</bin/ruff check
	$</bin/ruff format --check
	$</bin/mypy

lint:
	golangci-lint run ./...

bench: build ## Time both commands beside ccusage and tokscale; needs npm to fetch them.
	$(GO) run ./tools/bench --bin bin --work $(CACHE)/bench $(BENCH)

dist: ## Pack both programs for this platform into dist/, with docs, completions and checksums.
	rm -rf dist/tokenlake-*
	$(GO) build $(RELEASE) -o dist/$(PACKAGE)/bin/ ./cmd/...
	GO='$(GO)' tools/pack.sh dist/$(PACKAGE)

cross: $(addprefix cross-,$(CROSS)) ## Build ingest without cgo for other platforms, into dist/cross/.

cross-%:
	CGO_ENABLED=0 GOOS=$(word 1,$(subst -, ,$*)) GOARCH=$(word 2,$(subst -, ,$*)) $(GO) build $(RELEASE) -o dist/cross/$*/ ./cmd/ingest

$(CACHE)/env/ci: .ci/environment.yml
$(CACHE)/env/spark: test/spark/environment.yml
$(CACHE)/env/notebooks: notebooks/environment.yml
$(CACHE)/env/ci $(CACHE)/env/spark $(CACHE)/env/notebooks:
	rm -rf $@
	$(MAMBA) create --yes --quiet --prefix $(abspath $@) --file $^ || { rm -rf $@; exit 1; }

clean:
	rm -rf bin dist $(CACHE)
