"""Methods and ablations side by side, on the same splits, tasks and seeds."""
