# The paper's model with the input and output that GRACE and SUGRL get here.
extends: paper
scaling: adaptive
unit_embedding: true
