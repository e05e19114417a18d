"""Errors, notes, measures, input types, and how numbers are written."""
