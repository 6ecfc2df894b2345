kind: graphs
about: What the retrieval loss, the contrastive loss and stage two add to the default recipe
recipe: default
variants:
  all three: {members: 1}
  no retrieval loss: {members: 1, retrieval_weight: 0}
  no contrastive loss: {members: 1, contrast: none}
  no stage two: {members: 1, classifier_steps: 0}
  none of the three: {members: 1, retrieval_weight: 0, contrast: none, classifier_steps: 0}
