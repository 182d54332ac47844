"""Gradient boosting, as `gbm::gbm` does it."""
