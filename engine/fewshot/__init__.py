"""Few-shot node classification: COLA, the labeler and their evaluation."""
