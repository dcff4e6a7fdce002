"""What every page can use. SQL, statistics and HTTP are left to the workspace."""
