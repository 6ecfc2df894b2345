kind: graphs
about: Retrieval, balanced contrast and weight regularisation, alone and together
variants:
  none: {retrieved: 0, contrast: none, classifier_steps: 0}
  retrieval: {contrast: none, classifier_steps: 0}
  contrast: {retrieved: 0, classifier_steps: 0}
  regularisation: {retrieved: 0, contrast: none}
  retrieval and contrast: {classifier_steps: 0}
  retrieval and regularisation: {contrast: none}
  contrast and regularisation: {retrieved: 0}
  all three: {}
