"""What changed between two revisions' reports."""
