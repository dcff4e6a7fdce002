"""Prompt injection, and benchmarks of the detectors that look for threats."""
