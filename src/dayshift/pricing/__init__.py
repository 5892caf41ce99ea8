"""Tariffs, and the way from usage to dollars."""
