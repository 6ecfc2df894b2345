kind: graphs
about: The number of graphs retrieved, by many-, medium- and few-shot class
variants:
  q = 0: {retrieved: 0}
  q = 5: {retrieved: 5}
  q = 10, the recipe's own: {}
  q = 15: {retrieved: 15}
