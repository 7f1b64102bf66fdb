# Extracts every WARC file in a folder, merges the quads and counts the types:
#
#     make -j8 -f examples/batch/Makefile CRAWL=path/to/warcs OUT=build
#
# A tool's -o file appears only when it is whole, so after any interruption, even kill -9,
# the same command goes on where it stopped. A damaged archive fails its step and leaves its work
# in FILE.partial; make -k does the others meanwhile, and renaming that file accepts it.

CRAWL  ?= .
OUT    ?= build
MEMORY ?= 1G

PARTS := $(patsubst $(CRAWL)/%.warc.gz,$(OUT)/parts/%.nq.zst,$(sort $(wildcard $(CRAWL)/*.warc.gz)))

$(OUT)/types.tsv: $(OUT)/all.nq.zst
	sparql-lite --memory $(MEMORY) -o $@ \
	    'SELECT ?type (COUNT(*) AS ?count) { ?thing a ?type } GROUP BY ?type ORDER BY DESC(?count) ?type' $<

# 90,000 names are too many for a command line, so the parts are joined in a pipe.
# Their blank nodes have global labels, which makes that safe.
$(OUT)/all.nq.zst: $(PARTS)
	$(file >$(OUT)/parts.txt)$(foreach part,$^,$(file >>$(OUT)/parts.txt,$(part)))
	{ xargs cat <$(OUT)/parts.txt || echo 'a part is missing'; } | ntmerge --memory $(MEMORY) -o $@

# make supplies the parallelism.
$(OUT)/parts/%.nq.zst: $(CRAWL)/%.warc.gz | $(OUT)/parts
	html2rdf -j1 -o $@ $<

$(OUT)/parts:
	mkdir -p $@
