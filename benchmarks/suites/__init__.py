"""Each module has `cases(quick)`, which yields the `Case`s of one feature."""
