# RAHNet as the paper names it, before the classifier is retrained.
extends: paper
classifier_steps: 0
