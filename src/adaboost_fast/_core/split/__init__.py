"""The best split of one node. Start at _stump.pyx."""
