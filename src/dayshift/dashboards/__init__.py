"""What people look at: terminal, HTML report, metrics and traces."""
