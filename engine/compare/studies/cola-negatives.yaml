kind: nodes
about: More negatives than a task's own supports
variants:
  the task's own: {}
  100 more: {extra_negatives: 100}
  2000 more: {extra_negatives: 2000}
