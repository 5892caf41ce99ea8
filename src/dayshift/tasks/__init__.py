"""Suites, cases, episodes and grades. Each built-in suite has a folder here."""
