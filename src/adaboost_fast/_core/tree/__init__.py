"""Grows trees from splits, and stores them."""
