"""Quadratic discriminant analysis, as in MASS::qda."""
