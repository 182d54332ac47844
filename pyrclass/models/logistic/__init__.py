"""Logistic regression, as `glm(family = binomial)` fits it."""
