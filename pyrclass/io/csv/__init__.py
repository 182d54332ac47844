"""Delimited text as people save it, typed by R's rules."""

from pyrclass.io.csv.api import read_csv

__all__ = ["read_csv"]
