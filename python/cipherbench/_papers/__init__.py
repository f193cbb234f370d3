"""Published studies as data, their replication, and the verdicts on their claims."""
