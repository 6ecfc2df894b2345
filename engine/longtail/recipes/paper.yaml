# Mao et al. 2023, reconstructed from the paper's prose: see docs/rahnet.md. This is RAHNet_dec.
encoder: sage
width: 128
layers: 3
dropout: 0.0
members: 1

retriever: structure
retriever_steps: 2000
retrieved: 10
shortlist: 256
aligned_edges: 64
vote: false
composition_weight: 0.0
subtree_weight: 0.0
column_weight: 0.0
novelty_damping: 0.0

steps: 500
least_epochs: 12
batch_size: 512
batch_per_class: 0
batch_room: 100000
deals: 4
learning_rate: 0.005
weight_decay: 0.0
anneal: false
logit_adjustment: 0.0
jitter: 0.0
warp: 0.0
augment_rate: 0.2
classify_views: false
retrieval_weight: 0.1
contrast: balanced
contrast_weight: 1.0
temperature: 0.2
alpha: 0.05

classifier_steps: 300
classifier_rate: 0.005
classifier_adjustment: 0.0
borrowed_spread: 0.0
classifier_decay: 0.1
max_norm: 0.3
