"""Suites, cases, episodes and grades.

A folder with a `suite.py` is a built-in suite, and `kit` is what those share. `soundness` checks a suite, and
`seating` lets a person play one.
"""
