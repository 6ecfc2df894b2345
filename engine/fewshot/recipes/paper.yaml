# The settings that Liu et al. released. All are listed, so that no new default changes them.
scaling: row_sum
components: 0
relative_weights: true
encoder: gcn
sentence_model: none
widths: [256, 256, 128]
dropout: 0.0
ways: 2
shots: 5
tasks: 20
epochs: 20
schedule_epochs: 200
learning_rate: 0.0005
weight_decay: 0.00001
temperature: 1.0
momentum: 0.9
query_edge_drop: 0.2
query_feature_drop: 0.3
edge_drop: 0.4
feature_drop: 0.4
pool: 10000000
lookup_from: lookup
support_from: support
extra_negatives: 0
classifier: logistic
unit_embedding: false

datasets:
  Computers:
    {widths: [256, 128], dropout: 0.1, tasks: 100,
     query_edge_drop: 0.5, query_feature_drop: 0.2, edge_drop: 0.4, feature_drop: 0.1}
  CS: &coauthor
    {widths: [256, 128], dropout: 0.1, temperature: 0.7, tasks: 50,
     query_edge_drop: 0.3, query_feature_drop: 0.2, edge_drop: 0.2, feature_drop: 0.1}
  CoraFull: *coauthor
  ogbn-arxiv: {dropout: 0.1, tasks: 100, learning_rate: 0.001, weight_decay: 0.0}
