"""The R package tree: growing, pruning and cross-validating."""
