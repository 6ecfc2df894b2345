"""Plain functions from data to Plotly figures, as dicts: a click cannot wait for validation."""
