"""Values inside values: objects, paths, envelopes and lists of samples."""
