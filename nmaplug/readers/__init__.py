"""From a file or a data frame to typed rows. Every row that holds data is kept.

A file becomes a `table` of cells (through `text` or `workbook`). Its columns get `roles` by their
`names`, and those settle its layout (`layouts`). Its rows become the arms of `trials` or the 2×2
tables of `accuracy`, whose `studies` and `numbers` are read. Each step reports to `findings` and
carries on; a problem in a row counts only if the data layer goes on to use that row.
"""
