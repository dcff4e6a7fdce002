"""What several pages share. No SQL, statistics or HTTP: that is the workspace's."""
