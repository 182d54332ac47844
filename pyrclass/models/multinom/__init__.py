"""Multinomial logistic regression, as `nnet::multinom` fits it."""
