CARGO  ?= cargo
PREFIX ?= /usr/local
# The folder that holds the public suites (suites/) and the real pages (corpus/).
SHARED ?= ../shared
export SHARED := $(abspath $(SHARED))

TARGET  := $(abspath $(or $(CARGO_TARGET_DIR),target))
RELEASE := $(TARGET)/release
TOOLS   := $(basename $(notdir $(wildcard src/bin/*.rs)))
VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
VENV    := $(TARGET)/venv
SHARE    = $(DESTDIR)$(PREFIX)/share

.PHONY: build demo test conformance test-clients test-cluster fuzz lint man bench install uninstall dist clean

build:
	$(CARGO) build --release --locked

demo: export PATH := $(RELEASE):$(PATH)
demo: build
	pyx --base http://example.org/ examples/pages | mf2rdf | ntmerge | sparql-lite 'SELECT ?name { ?card vcard:fn ?name } ORDER BY ?name'

test:
	$(CARGO) test --locked

# The public suites, and the tests that are too slow for a debug build.
conformance:
	@test -d "$(SHARED)/suites" || { echo "No suites in $(SHARED); see docs/testing.md" >&2; exit 1; }
	$(CARGO) test --release --locked --no-fail-fast --lib --test '*' -- --ignored --nocapture

# soupd with curl, SPARQLWrapper and Chromium. Needs curl, chromium and chromedriver.
test-clients: build $(VENV)/clients
	$(VENV)/bin/python tests/serve/clients.py $(RELEASE)

test-cluster: export PATH := $(VENV)/bin:$(PATH)
test-cluster: build $(VENV)/spark
	examples/spark/check $(RELEASE) $(or $(wildcard $(SHARED)/corpus/pages.warc.gz),examples/pages/*.html)

# Each target runs this long. Building them needs a C++ compiler.
FUZZ_SECONDS ?= 600
fuzz:
	fuzz/run $(FUZZ_SECONDS)

lint: $(VENV)/lint
	$(CARGO) fmt --check
	$(CARGO) clippy --locked --all-targets -- -D warnings
	RUSTDOCFLAGS='-D warnings' $(CARGO) doc --locked --no-deps --lib
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy $$(git ls-files '*.py')

man:
	$(CARGO) build --locked
	for tool in $(TOOLS); do $(TARGET)/debug/$$tool --generate man > man/$$tool.1 || exit; done

# For a part of it: make bench BENCH='markup --only corpus'
bench: build $(VENV)/peers
	$(CARGO) build --release --locked --example titles
	bench/install-packages
	$(VENV)/bin/python bench/run.py $(BENCH)

docs/memory.svg: build $(VENV)/peers
	$(VENV)/bin/python bench/plot_memory.py

$(VENV)/bin/pip:
	python3 -m venv $(VENV)

$(VENV)/lint: | $(VENV)/bin/pip
	$(VENV)/bin/pip install --quiet ruff mypy && touch $@

$(VENV)/clients: tests/serve/requirements.txt | $(VENV)/bin/pip
	$(VENV)/bin/pip install --quiet --requirement $< && touch $@

$(VENV)/spark: | $(VENV)/bin/pip
	$(VENV)/bin/pip install --quiet pyspark && touch $@

$(VENV)/peers: bench/requirements.txt | $(VENV)/bin/pip
	$(VENV)/bin/pip install --quiet --requirement $< && touch $@

install: build
	install -d $(DESTDIR)$(PREFIX)/bin $(addprefix $(SHARE)/,man/man1 man/man7 bash-completion/completions zsh/site-functions fish/vendor_completions.d)
	install -m 755 $(addprefix $(RELEASE)/,$(TOOLS)) $(DESTDIR)$(PREFIX)/bin
	install -m 644 man/*.1 $(SHARE)/man/man1
	install -m 644 man/*.7 $(SHARE)/man/man7
	set -e; for tool in $(TOOLS); do \
	    $(RELEASE)/$$tool --generate bash > $(SHARE)/bash-completion/completions/$$tool; \
	    $(RELEASE)/$$tool --generate zsh > $(SHARE)/zsh/site-functions/_$$tool; \
	    $(RELEASE)/$$tool --generate fish > $(SHARE)/fish/vendor_completions.d/$$tool.fish; \
	done

uninstall:
	rm -f $(SHARE)/man/man7/soupline.7 $(foreach tool,$(TOOLS),$(DESTDIR)$(PREFIX)/bin/$(tool) $(addprefix $(SHARE)/,man/man1/$(tool).1 \
	    bash-completion/completions/$(tool) zsh/site-functions/_$(tool) fish/vendor_completions.d/$(tool).fish))

dist: NAME = soupline-$(VERSION)-$(shell rustc -vV | sed -n 's/^host: //p')
dist:
	rm -rf $(TARGET)/dist/$(NAME)
	$(MAKE) install DESTDIR= PREFIX=$(TARGET)/dist/$(NAME)
	cp -R README.md CHANGELOG.md LICENSE-MIT LICENSE-APACHE docs $(TARGET)/dist/$(NAME)
	tar -C $(TARGET)/dist -czf $(TARGET)/dist/$(NAME).tar.gz $(NAME)

clean:
	$(CARGO) clean
