"""Drives the built server and driver, for the tests, the demo and the benchmarks."""
