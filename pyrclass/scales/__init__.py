"""Standardising numeric columns as R does."""
