"""Recursive partitioning, as R's rpart does it."""
