"""Plain functions from data to Plotly figures. Figures are dicts, since a click cannot wait for validation."""
