"""A closed subset of R's formula language. Nothing in it is ever run as code."""
