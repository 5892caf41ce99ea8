"""Long-running operations, in which time, evidence and authority change while the agent works."""
