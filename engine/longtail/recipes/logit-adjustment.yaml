# Menon et al. 2021
extends: graphsage
logit_adjustment: 1.0
