"""What lets a stranger check a run: verify, regrade and export."""
