"""Quinlan's C5.0 through the R package C50."""
