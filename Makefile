PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
WORKERS ?= 5
BASE ?= stand-in

.PHONY: generate setup demo lint test bytecode binaries traffic image-test metallb operators soak fuzz bench versions clean

setup: $(READY)

$(READY): pyproject.toml requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-compile --requirement requirements-dev.txt
	$(BIN)/python -m pip install --quiet --no-deps --no-build-isolation --editable .
	-$(BIN)/python -m compileall -qq -j 0 .venv/lib src
	touch $@

demo: $(READY)
	$(BIN)/moorline demo

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Most tests wait for another process, so it takes more workers than cores to keep the cores busy.
test: $(READY)
	$(MAKE) --no-print-directory --jobs 3 lint bytecode binaries
	$(BIN)/pytest --numprocesses $(WORKERS) --dist loadfile --no-loadscope-reorder

# Compiled once, and not again by each worker and each process that a test starts. The real run reports any error.
bytecode: $(READY)
	$(BIN)/python -m compileall -q src
	-PYTHONDONTWRITEBYTECODE= $(BIN)/pytest --collect-only >/dev/null

binaries: $(READY)
	$(BIN)/python -m tests.traffic.fetch

soak: $(READY)
	MOORLINE_SOAK=1 $(BIN)/pytest -q tests/live/apply/test_oracle.py tests/unit/engine/test_override.py \
		tests/live/override/test_override_histories.py tests/live/deployers/test_histories.py tests/faults \
		tests/live/apply/test_signals.py tests/live/override/test_with_and_without_overrides.py \
		tests/live/post_render/test_written.py tests/live/policy tests/live/install/check_doc_examples.py

# In a new network namespace, so that kube-proxy never sees the host's rules. Downloads have to come first.
traffic: $(READY)
	@test "$$(id -u)" = 0 || { echo "make traffic needs root, to make network namespaces; use sudo" >&2; exit 2; }
	@for tool in ip iptables conntrack; do command -v $$tool >/dev/null || { echo "make traffic needs $$tool;" \
		"on Debian: apt-get install iproute2 iptables conntrack" >&2; exit 2; }; done
	$(BIN)/python -m tests.traffic.fetch
	unshare --net $(BIN)/pytest -q tests/traffic/check_traffic.py

# The builds need the network. The tests then run in a new network namespace, and in a new PID namespace so that no
# pod outlives them.
image-test: $(READY)
	@test "$$(id -u)" = 0 || { echo "make image-test needs root, to build images and make namespaces; use sudo" >&2; exit 2; }
	@for tool in buildah bwrap git ip iptables conntrack setpriv $(if $(filter stand-in,$(BASE)),debootstrap); do \
		command -v $$tool >/dev/null || { echo "make image-test needs $$tool; on Debian: apt-get install" \
		"buildah bubblewrap debootstrap git iproute2 iptables conntrack util-linux" >&2; exit 2; }; done
	unshare --mount $(BIN)/python -m tests.image.build $(BASE)
	unshare --pid --fork --kill-child --mount-proc sh -c 'unshare --net $(BIN)/pytest -q tests/image/check_image.py; exit $$?'

# In a new network namespace, since MetalLB's controller listens on every address. Downloads have to come first.
metallb: $(READY)
	@test "$$(id -u)" = 0 || { echo "make metallb needs root, to make a network namespace; use sudo" >&2; exit 2; }
	@command -v ip >/dev/null || { echo "make metallb needs ip; on Debian: apt-get install iproute2" >&2; exit 2; }
	@test -x "$$METALLB_CONTROLLER" -a -d "$$METALLB_CRDS" || { echo "make metallb needs METALLB_CONTROLLER, the path" \
		"of MetalLB's controller program, and METALLB_CRDS, the folder of its CRDs (config/crd/bases)" >&2; exit 2; }
	$(BIN)/python -m tests.traffic.fetch
	unshare --net $(BIN)/pytest -q tests/metallb/check_metallb.py

# In a new network namespace, since other people's operators listen on every address. Downloads have to come first.
operators: $(READY)
	@test "$$(id -u)" = 0 || { echo "make operators needs root, to make a network namespace; use sudo" >&2; exit 2; }
	@test -f "$(PROBE)" || { echo "make operators needs PROBE, a probe file under tests/operators" >&2; exit 2; }
	$(BIN)/python -m tests.traffic.fetch
	MOORLINE_PROBE=$(PROBE) unshare --net sh -c 'ip link set lo up && $(BIN)/pytest -q tests/operators/check_beside_moorline.py'

.PHONY: peers
peers:
	@command -v go >/dev/null || { echo "the benchmarks build two Go programs to compare with, and need Go 1.26" \
		"or newer on PATH; see https://go.dev/doc/install" >&2; exit 2; }
	go build -C benchmarks/peers -trimpath -o bin/ ./...

bench: peers $(READY)
	$(BIN)/python -m benchmarks.operators
	$(BIN)/python -m benchmarks.overrides
	$(BIN)/python -m benchmarks.cluster_rule
	$(BIN)/python -m benchmarks.diagnose
	$(BIN)/python -m benchmarks.audit
	$(BIN)/python -m benchmarks.cli
	$(BIN)/python -m benchmarks.install_size
	$(BIN)/python -m benchmarks.post_render
	$(BIN)/python -m benchmarks.policy

# atheris is not in requirements-dev.txt, since it has wheels for few platforms and `make test` does not need it.
fuzz: $(READY)
	$(BIN)/python -m pip install --quiet atheris==3.0.0
	$(BIN)/python -m tests.fuzz.run $(FUZZ)

versions: $(READY)
	$(BIN)/python -m tests.versions

generate: $(READY)
	$(BIN)/python -m charts.generate

clean:
	rm -rf .venv .mypy_cache .ruff_cache .pytest_cache .hypothesis .import_linter_cache dist
