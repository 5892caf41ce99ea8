"""Runs a plan: Ray, workers, scheduler, ledger and replay."""
