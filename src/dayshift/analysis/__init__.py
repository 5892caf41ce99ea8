"""Rates, intervals and comparisons: tables in, results out."""
