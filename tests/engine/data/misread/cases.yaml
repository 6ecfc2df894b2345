# Each folder holds a small file as some tool really writes it. `source`, `nodes` and `labels` are the arguments of
# `engine.load`. `right` is what must come back. With `or_refusal_naming`, an InputError that names that cause will do.
# They were written for this project.
adjacency-matrix:
  source: m.csv
  right: {nodes: 4, edges: 4}
adjacency-list:
  source: g.adjlist
  right: {nodes: 6, edges: 9}
mtx-isolated:
  source: g.mtx
  right: {nodes: 6, edges: 3}
cyjs-extension:
  source: g.cyjs
  right: {nodes: 4, edges: 3}
cytoscape-flat-list:
  source: g.json
  right: {nodes: 3, edges: 2}
dot:
  source: g.dot
  right:
    edges: 2
    ids: [ann, bob, cy]
  or_refusal_naming: DOT
sif:
  source: g.sif
  right: {nodes: 4, edges: 4}
  or_refusal_naming: SIF
mat-file:
  source: g.mat
  right: {}
  or_refusal_naming: MATLAB
edge-index-two-rows:
  source: e.csv
  right: {nodes: 6, edges: 6}
  or_refusal_naming: column
edge-id-first:
  source: e.csv
  right: {nodes: 4, edges: 4}
bipartite-overlap:
  source: r.csv
  right: {nodes: 6, edges: 6}
  or_refusal_naming: movieId
timestamp-weight:
  source: e.txt
  right: {nodes: 4, edges: 3, largest_weight_at_most: 10}
r-write-csv:
  source: e.csv
  right: {nodes: 5, edges: 5}
r-write-table-nodes:
  source: e.csv
  nodes: n.txt
  right: {nodes: 12, classes: 3}
pandas-header-01:
  source: e.csv
  right: {nodes: 12, edges: 12}
hash-comment:
  source: e.txt
  right: {nodes: 4, edges: 4}
nodexl:
  source: w.xlsx
  right: {nodes: 5, edges: 5}
float-ids:
  source: e.csv
  right: {nodes: 12, edges: 12}
  or_refusal_naming: '1.0'
wrong-id-column:
  source: e.csv
  nodes: n.csv
  right: {nodes: 12, labelled: 12}
igraph-graphml-names:
  source: g.graphml
  labels: l.csv
  right: {labelled: 2}
long-features:
  source: e.csv
  nodes: f.csv
  right: {nodes: 3}
  or_refusal_naming: column
cora-content:
  source: p.cites
  nodes: p.content
  right: {nodes: 12, labelled: 12, classes: 3}
class-twin-leak:
  source: e.csv
  nodes: n.csv
  right:
    nodes: 12
    not_features: [class_id]
gephi-graphml-colours:
  source: g.graphml
  right:
    nodes: 12
    not_features: [r, g, b, size]
gexf-label-as-class:
  source: g.gexf
  right: {nodes: 10, labelled: 0}
unknown-as-class:
  source: e.csv
  nodes: n.csv
  right: {nodes: 12, labelled: 4, classes: 2}
tu-multilabel:
  source: MT
  right: {classes: 3}
  or_refusal_naming: column
graph-float-target:
  source: e.csv
  right: {labelled: 0}
  or_refusal_naming: number
gephi-gml:
  source: g.gml
  right: {nodes: 2, edges: 1}
gml-exponent:
  source: g.gml
  right: {nodes: 3, edges: 2, largest_weight_at_least: 2000000}
neo4j-id-spaces:
  source: e.csv
  right: {nodes: 4, edges: 3}
first-rows-unweighted:
  source: e.txt
  right: {nodes: 9, edges: 8}
stray-quote:
  source: e.csv
  nodes: n.tsv
  right: {nodes: 5, labelled: 5}
  or_refusal_naming: quot
tu-own-numbers:
  source: T
  labels: l.csv
  right: {labelled: 3, first_class: red}
spreadsheet-alone:
  source: t.csv
  right: {nodes: 30, labelled: 30, classes: 3}
