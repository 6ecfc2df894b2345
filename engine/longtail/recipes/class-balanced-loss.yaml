# Cui et al. 2019
extends: graphsage
class_weights: true
