"""Runs what is specified. A review has questions, a question analyses, and an analysis parts."""
