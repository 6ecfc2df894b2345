"""Few-shot node classification: COLA, its encoders, and the views of a graph's nodes."""
