# `urls` are fetched into <Name>/raw/, and a zip among them is unpacked there. `files` must then be present.
# `sizes` are given where they may pass a limit, so that the dataset is refused before its download.
Digits:
  kind: nodes
  reader: digits
  about: 1,797 handwritten digits, each linked to its nearest neighbours
  credit: Alpaydin and Kaynak 1998, as shipped with scikit-learn
Cora:
  kind: nodes
  reader: planetoid
  about: 2,708 papers on machine learning, linked by citations
  credit: McCallum et al. 2000; Sen et al. 2008; Yang, Cohen and Salakhutdinov 2016
  base: https://github.com/kimiyoung/planetoid/raw/master/data/
  files: [ind.cora.allx, ind.cora.ally, ind.cora.graph, ind.cora.test.index, ind.cora.tx, ind.cora.ty, ind.cora.x, ind.cora.y]
  sha256: 90e586ac50c217480f796143b94b3b1e97bcd0ea8a8067b407c9049c8352d82e
  classes: [Theory, Reinforcement_Learning, Genetic_Algorithms, Neural_Networks, Probabilistic_Methods, Case_Based, Rule_Learning]
CiteSeer:
  kind: nodes
  reader: planetoid
  about: 3,327 papers on computer science, linked by citations
  credit: Giles et al. 1998; Sen et al. 2008; Yang, Cohen and Salakhutdinov 2016
  base: https://github.com/kimiyoung/planetoid/raw/master/data/
  files: [ind.citeseer.allx, ind.citeseer.ally, ind.citeseer.graph, ind.citeseer.test.index, ind.citeseer.tx, ind.citeseer.ty, ind.citeseer.x, ind.citeseer.y]
  sha256: 508a3d202ae2da2b638d1aa149e253db78246646c05cc792e28710869f81c084
  classes: [AI, ML, IR, DB, Agents, HCI]
Computers:
  kind: nodes
  reader: npz
  about: 13,752 products, linked where they are bought together
  credit: McAuley et al. 2015; Shchur et al. 2018
  base: https://github.com/shchur/gnn-benchmark/raw/master/data/npz/
  files: [amazon_electronics_computers.npz]
CS:
  kind: nodes
  reader: npz
  about: 18,333 authors with their keywords, linked by joint papers
  credit: Shchur et al. 2018
  base: https://github.com/shchur/gnn-benchmark/raw/master/data/npz/
  files: [ms_academic_cs.npz]
  classes: [bioinformatics, machine_learning, computer_vision, NLP, graphics, networks, security, databases, data_mining, game_theory, HCI, information_theory, medical_informatics, robotics, theoretical_cs]
CoraFull:
  kind: nodes
  reader: npz
  about: 19,793 papers in 70 topics, linked by citations
  credit: McCallum et al. 2000; Bojchevski and Günnemann 2018
  base: https://github.com/abojchevski/graph2gauss/raw/master/data/
  files: [cora.npz]
ogbn-arxiv:
  kind: nodes
  reader: ogb
  about: 169,343 arXiv papers in 40 subjects, linked by citations
  credit: Wang et al. 2020; Hu et al. 2020
  base: https://snap.stanford.edu/ogb/data/nodeproppred/
  urls: [arxiv.zip]
  files: [edge.csv.gz, node-feat.csv.gz, node-label.csv.gz]
Facebook:
  kind: nodes
  reader: musae
  about: 22,470 named pages, linked by mutual likes
  credit: Rozemberczki, Allen and Sarkar 2021
  base: https://raw.githubusercontent.com/benedekrozemberczki/MUSAE/5f901232957b6c9985d750aac48cda39a4b24285/input/
  urls: [edges/facebook_edges.csv, target/facebook_target.csv, features/facebook.json]
  files: [facebook_edges.csv, facebook_target.csv, facebook.json]
Digit graphs:
  kind: graphs
  reader: digit_graphs
  about: 1,797 handwritten digits, each a graph of its inked pixels
  credit: Alpaydin and Kaynak 1998, as shipped with scikit-learn
Letter-high:
  kind: graphs
  reader: tu
  about: 2,250 strongly distorted drawings of 15 letters
  credit: Riesen and Bunke 2008; TUDataset (Morris et al. 2020)
  base: &tu https://www.chrsmrrs.com/graphkerneldatasets/
  urls: [Letter-high.zip]
  files: [Letter-high_A.txt, Letter-high_graph_indicator.txt, Letter-high_graph_labels.txt, Letter-high_node_attributes.txt]
  classes: ["N", H, M, A, W, "Y", I, F, V, T, X, Z, K, E, L]
Letter-low:
  kind: graphs
  reader: tu
  about: 2,250 slightly distorted drawings of 15 letters
  credit: Riesen and Bunke 2008; TUDataset (Morris et al. 2020)
  base: *tu
  urls: [Letter-low.zip]
  files: [Letter-low_A.txt, Letter-low_graph_indicator.txt, Letter-low_graph_labels.txt, Letter-low_node_attributes.txt]
  classes: [K, "N", L, Z, T, X, F, V, "Y", W, H, A, I, E, M]
ENZYMES:
  kind: graphs
  reader: tu
  about: 600 proteins in the 6 top enzyme classes
  credit: Borgwardt et al. 2005; Schomburg et al. 2004; TUDataset (Morris et al. 2020)
  base: *tu
  urls: [ENZYMES.zip]
  files: [ENZYMES_A.txt, ENZYMES_graph_indicator.txt, ENZYMES_graph_labels.txt, ENZYMES_node_attributes.txt, ENZYMES_node_labels.txt]
Synthie:
  kind: graphs
  reader: tu
  about: 400 synthetic graphs in 4 classes
  credit: Morris et al. 2016; TUDataset (Morris et al. 2020)
  base: *tu
  urls: [Synthie.zip]
  files: [Synthie_A.txt, Synthie_graph_indicator.txt, Synthie_graph_labels.txt, Synthie_node_attributes.txt]
COIL-DEL:
  kind: graphs
  reader: tu
  about: 3,900 triangulated photographs of 100 objects
  credit: Riesen and Bunke 2008; Nene, Nayar and Murase 1996; TUDataset (Morris et al. 2020)
  base: *tu
  urls: [COIL-DEL.zip]
  files: [COIL-DEL_A.txt, COIL-DEL_graph_indicator.txt, COIL-DEL_graph_labels.txt, COIL-DEL_node_attributes.txt, COIL-DEL_edge_labels.txt]
MNIST superpixels:
  kind: graphs
  reader: superpixels
  folder: MNISTSuperpixels
  about: 70,000 handwritten digits, each a graph of 75 superpixels
  credit: LeCun et al. 1998; Monti et al. 2017
  base: https://data.pyg.org/datasets/
  urls: [MNISTSuperpixels.zip]
  sizes: {nodes: 5250000}
  files: [MNISTSuperpixels.pt]
MUTAG:
  kind: graphs
  reader: tu
  about: 188 molecules, mutagenic or not
  credit: Debnath et al. 1991; TUDataset (Morris et al. 2020)
  base: *tu
  urls: [MUTAG.zip]
  files: [MUTAG_A.txt, MUTAG_graph_indicator.txt, MUTAG_graph_labels.txt, MUTAG_node_labels.txt, MUTAG_edge_labels.txt]
BBBP:
  kind: graphs
  reader: molecule_net
  about: 2,050 drugs, of which three in four cross the blood-brain barrier
  credit: Martins et al. 2012; MoleculeNet (Wu et al. 2018)
  base: https://deepchemdata.s3-us-west-1.amazonaws.com/datasets/
  files: [BBBP.csv]
  classes: [does not cross, crosses]
