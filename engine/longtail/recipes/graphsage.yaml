# The paper recipe's encoder with cross-entropy alone. The benchmark's baselines start from it.
extends: paper
retrieved: 0
contrast: none
classifier_steps: 0
