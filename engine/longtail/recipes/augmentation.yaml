# Tail classes are repeated up to the average size, and half of their copies are augmented at each step.
extends: graphsage
sampling: augment_tail
