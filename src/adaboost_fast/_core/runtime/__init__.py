"""Threads, memory, containers and the choice of instruction set."""
