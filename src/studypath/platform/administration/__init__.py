"""What administrators do to people, keys and resources. Each change is written to the audit log."""
