"""Bagged rpart trees, as R's ipred grows them."""
