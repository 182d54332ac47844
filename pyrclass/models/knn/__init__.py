"""Nearest neighbours, as in class::knn and class::knn.cv."""
