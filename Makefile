.PHONY: test temporal quick demo bench ready-pr generate lint krmgen dist image release

# Every project is a workspace of its own. With one build folder and always `--workspace`, cargo picks the same
# features each time, and so compiles each dependency once for building and once for checking.
export CARGO_TARGET_DIR := $(CURDIR)/target
KRMGEN := $(CARGO_TARGET_DIR)/debug/krmgen
IN_PROJECTS := dev/tasks/in-projects
PROFILE := release
PROJECT := examples/library

# Runs krmgen's own tests, then every fuzzer, fixture and API check of every project, then crashes each shape. The
# shapes run once more over HTTP, against the same goldens.
test:
	cargo test --workspace
	$(IN_PROJECTS) cargo test --workspace
	cd tests/shapes && cargo test --workspace --test kinds -- crash::
	cd tests/shapes && KRMGEN_CRASH_FIXTURE=labels cargo test --workspace --test kinds -- crash::FarmTractor
	cd tests/shapes && KRMGEN_TRANSPORT=rest cargo test --workspace --test kinds -- fixtures::
	cd tests/shapes && KRMGEN_TRANSPORT=rest KRMGEN_CRASH_QUICK=1 cargo test --workspace --test kinds -- crash::
	examples/temporal/test

# Generates the operator of examples/temporal from a real Temporal server, and tests it against one.
temporal: krmgen
	examples/temporal/test

# For the edit loop: the unit tests but for the model check, the mock's tests, and each shape's fuzzer and fixtures.
quick:
	cargo test --workspace --lib --test mock -- --skip lifecycle::tests::model
	cd tests/shapes && cargo test --workspace --test kinds

# Shows the example's controller at work and then the catalog's, on a local API server and the mock.
demo: krmgen
	dev/demo/library "$(KRMGEN)"
	dev/demo/catalog "$(KRMGEN)"

# Measures the catalog's manager, on Linux. BENCH="--help" lists the ways to make it shorter.
bench:
	cd crates/gcp && cargo build --workspace --release
	$(CARGO_TARGET_DIR)/release/bench $(BENCH)

# Run this before a pull request, and commit all that it changes.
ready-pr: generate
	WRITE_GOLDEN_OUTPUT=1 cargo test --workspace --test cli config_reference
	cargo fmt
	$(IN_PROJECTS) cargo fmt
	$(MAKE) lint

generate: krmgen
	$(IN_PROJECTS) "$(KRMGEN)" generate

# `cargo fmt` covers a workspace's members. With `--all` it would follow path dependencies into the others. `cargo check`
# leaves out the tests, so that it fails if the source needs a feature that only they turn on.
lint:
	cargo fmt --check
	$(IN_PROJECTS) cargo fmt --check
	cargo check --workspace
	$(IN_PROJECTS) cargo check --workspace
	cargo clippy --workspace --all-targets -- -D warnings
	$(IN_PROJECTS) cargo clippy --workspace --all-targets -- -D warnings
	dev/ci/presubmits/shellcheck
	dev/ci/presubmits/python

krmgen:
	cargo build --workspace --bin krmgen

# Makes an archive in target/dist with the binary, its completions and the licence.
dist:
	dev/tasks/dist $(PROFILE)

# Builds the image of PROJECT's manager, in its target/image.tar. IMAGE gives it a name and a tag.
image: krmgen
	"$(KRMGEN)" -C "$(PROJECT)" image $(if $(IMAGE),--tag "$(IMAGE)")

# Builds the catalog's manager, image and chart, with checksums, in target/release-files.
release: krmgen
	dev/tasks/release "$(KRMGEN)" $(if $(IMAGE),"$(IMAGE)")
