kind: nodes
about: Training without the test classes' nodes, and on them alone
protocol: class-split
variants:
  all nodes: {}
  without the test classes: {train_on: other-classes}
  test classes alone: {train_on: test-classes}
