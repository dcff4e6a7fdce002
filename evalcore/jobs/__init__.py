"""Slow or paid work. `worker` takes any job through its life cycle, and `kind` defines a kind."""
