#!/usr/bin/env bash
# The tables of docs/experiments.md, written into a folder: benchmarks/experiments.sh FOLDER [PATTERN]
# JOBS=4 runs four tables at a time, which spoils their timings.
set -euo pipefail
mkdir -p "$1"
commands() {
  for data in Cora CiteSeer; do
    echo "$data --runs 3 --tasks 300 --out $1/$data-methods.csv"
    echo "$data --runs 5 --protocol class-split --out $1/$data-methods-split.csv"
    for study in views momentum augmentation nodes negatives true-labels; do
      echo "$data --study cola-$study --runs 3 --tasks 300 --out $1/$data-study-$study.csv"
    done
  done
  for cell in "Letter-high 50" "ENZYMES 15"; do
    read -r data imbalance <<<"$cell"
    echo "$data --imbalance $imbalance --runs 3 --out $1/$data-methods.csv"
    for study in parts contrast retrieved max-norm loss-weights; do
      echo "$data --imbalance $imbalance --study rahnet-$study --runs 3 --out $1/$data-study-$study.csv"
    done
  done
}
commands "$1" | grep -E "${2:-.}" | xargs -L 1 -P "${JOBS:-1}" python -m app benchmark
