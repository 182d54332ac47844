"""The sizes of numeric columns: limits on them, and standardising as R does."""
