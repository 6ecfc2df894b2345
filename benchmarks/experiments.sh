#!/usr/bin/env bash
# The tables of docs/experiments.md, and those of the `paper` recipe in docs/rahnet-results.md,
# written into a folder: benchmarks/experiments.sh FOLDER [PATTERN]
set -euo pipefail
out=$1
commands() {
  for cell in "Letter-high 50" "ENZYMES 15"; do
    read -r data imbalance <<<"$cell"
    echo "$data --imbalance $imbalance --out $out/$data-methods.csv"
    echo "$data --imbalance $imbalance --out $out/$data-studies.csv" \
      "--study rahnet-parts,rahnet-contrast,rahnet-retrieved,rahnet-max-norm,rahnet-loss-weights"
  done
  for data in Cora CiteSeer; do
    echo "$data --tasks 300 --out $out/$data-methods.csv"
    echo "$data --runs 10 --protocol class-split --out $out/$data-split.csv"
    echo "$data --tasks 300 --out $out/$data-studies.csv" \
      "--study cola-views,cola-momentum,cola-augmentation,cola-negatives,cola-true-labels"
    echo "$data --tasks 300 --out $out/$data-nodes.csv --study cola-nodes"
  done
  echo "CiteSeer --recipe paper-quick --device cpu --tasks 300 --out $out/CiteSeer-quick.csv" \
    "--study cola-augmentation,cola-negatives,cola-true-labels,cola-momentum"
}
commands | grep -E "${2:-.}" | xargs -L 1 python -m app benchmark
