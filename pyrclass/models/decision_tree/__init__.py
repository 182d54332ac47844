"""Hunt's algorithm with a choice of criterion, splits, missing values and pruning."""
