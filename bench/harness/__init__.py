"""Measurement of time, memory and held-out scores."""
