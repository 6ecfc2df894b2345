"""Fitted steps from raw columns to a feature matrix, one for each kind of column."""
