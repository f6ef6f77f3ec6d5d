"""Evaluates a fitted ensemble."""
