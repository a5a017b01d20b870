# `make run` and `make test` each set up all that they need.

# Passed in the environment, so that any file name is safe.
override FILE := $(value FILE)
export FILE

.PHONY: run test lint

run:
	@scripts/run

test:
	@scripts/test

lint:
	@scripts/lint
