"""Linear discriminant analysis, as in MASS::lda."""
