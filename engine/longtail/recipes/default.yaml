encoder: edge
width: 64
layers: 2
dropout: 0.25
members: 3

retriever: attributes
retriever_steps: 60
retrieved: 10
shortlist: 64
aligned_edges: 64
vote: true

steps: 300
batch_size: 128
learning_rate: 0.005
weight_decay: 0.2
anneal: true
sampling: instance
class_weights: false
logit_adjustment: 1.2
jitter: 0.15
warp: 0.15
augment_rate: 0.2
classify_views: true
retrieval_weight: 0.1
contrast: balanced
contrast_weight: 0.3
temperature: 0.2
alpha: 0.05

classifier_steps: 100
classifier_decay: 0.01
max_norm: 1.0
