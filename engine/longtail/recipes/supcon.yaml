# Khosla et al. 2020
extends: graphsage
contrast: plain
