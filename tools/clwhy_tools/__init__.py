"""Plots, reports and comparisons of the results that clwhy writes."""
