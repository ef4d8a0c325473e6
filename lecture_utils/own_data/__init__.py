"""Chapter 8: reading a table, cross-validation on it, and the form that does both.

A file passes through `reading`: `delimited` or `workbooks`; `layout`; `cells`.
A table passes through `cross_validation`: `preparing`; `related_rows`; `folds`; `scores`;
and `findings`.
"""
