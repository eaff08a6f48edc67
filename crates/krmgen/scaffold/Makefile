.PHONY: test ready-pr

# Runs every fuzzer, fixture and API check.
test:
	cargo test --workspace

# Run this before a pull request, and commit all that it changes.
ready-pr:
	krmgen generate
	cargo fmt
	cargo clippy --workspace --all-targets -- -D warnings
