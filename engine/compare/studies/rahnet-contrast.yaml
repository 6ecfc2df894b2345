kind: graphs
about: Plain against balanced supervised contrast, with retrieval and before stage two
variants:
  plain: {contrast: plain, classifier_steps: 0}
  balanced: {classifier_steps: 0}
