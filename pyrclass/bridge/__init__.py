"""The way to embedded R. Nothing else in the package imports rpy2."""
