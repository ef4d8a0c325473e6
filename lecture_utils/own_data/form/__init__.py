"""Chapter 8's form, and the figure of its results."""

from .table_form import MAX_K, READY, TableForm, explore_table

__all__ = ["MAX_K", "READY", "TableForm", "explore_table"]
