"""Calling a user's own HTTP service as a model: its checks, secrets, requests and replies."""
