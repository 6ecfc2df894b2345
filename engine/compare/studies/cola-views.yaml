kind: nodes
about: Which of the query, support and lookup embeddings are needed
variants:
  query alone: {lookup_from: query, support_from: query}
  query and support: {lookup_from: query}
  query and lookup: {support_from: query}
  all three: {}
