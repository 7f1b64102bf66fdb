# Crawls a made-up planet of weblogs on loopback, and draws who knows whom.
# The tools must be on PATH. `make out/knows.svg` needs Graphviz too.

OUT = out

$(OUT)/knows.dot: knows.rq $(OUT)/people.nt
	sparql-lite -f knows.rq $(OUT)/people.nt --to dot -o $@

$(OUT)/knows.svg: $(OUT)/knows.dot
	dot -Tsvg -o $@ $<

# People with the same foaf:weblog become one node.
$(OUT)/people.nt: $(OUT)/planet.nq
	ntmerge --smush $< -o $@

$(OUT)/planet.nq: $(shell find site -type f)
	mkdir -p $(OUT)
	no_proxy=127.0.0.1 python3 serve.py scutter {}/blogroll.rdf --delay 0.05 \
	  --augmented $(OUT)/blogroll.rdf --report $(OUT)/fates.jsonl -o $@

clean:
	rm -rf $(OUT)

.PHONY: clean
