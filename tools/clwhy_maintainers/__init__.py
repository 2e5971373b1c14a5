"""Scores --why and --explain, and writes the manual's tables. It is not installed, and needs no packages."""
