"""Benchmarks of Ashlar beside its peers, with every result checked."""
