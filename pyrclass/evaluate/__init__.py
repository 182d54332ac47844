"""Judging and choosing classifiers."""
