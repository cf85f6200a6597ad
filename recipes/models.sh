#!/usr/bin/env bash
# Trains the shipped models: recipes/models.sh TRAIN_FOLDER OUTPUT_FOLDER [en|ja|neutral]...
# indexer/models/CARD.md describes the data. Needs the "pretrained" extra.
set -euo pipefail
data=$1 output=$2
shift 2
english=("$data"/{acm-1,acm-2,computing,science}.jsonl.gz)
japanese=("$data"/kaken-ja-{1,2,3}.jsonl.gz)

for model in ${*:-en ja neutral}; do
  case $model in
    en) flags=("${english[@]}" --epochs 5 --noun-phrase-lean 2.4
      --embeddings sentence-transformers/all-MiniLM-L6-v2) ;;
    ja) flags=("${japanese[@]}" --epochs 4
      --embeddings sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2) ;;
    neutral) flags=("${english[@]}" "${japanese[0]}") ;;
  esac
  kpindex train "${flags[@]}" --language "$model" --output "$output/$model"
done
