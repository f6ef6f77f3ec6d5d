"""Output of measurements to the terminal, the JSON record and the manual."""
