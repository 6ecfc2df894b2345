# The paper recipe's encoder with cross-entropy alone. The other baselines extend it.
extends: paper
retrieved: 0
contrast: none
classifier_steps: 0
