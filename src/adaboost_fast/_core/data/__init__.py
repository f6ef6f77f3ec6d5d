"""Views of X, and its features sorted and divided into bins."""
