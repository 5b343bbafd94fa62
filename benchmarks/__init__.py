"""Benchmarks against other libraries ("peers"). Run `make bench` or `make bench ONLY="training encoding"`."""
