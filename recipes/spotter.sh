#!/usr/bin/env bash
# The shipped model from scratch, on two CPU cores: recipes/spotter.sh DATA
# DATA holds train/, fonts/ and dev/. Run it again to resume. The preset lands in runs/spotter.
set -euo pipefail
data=${1:?name the data folder}
here=$(dirname "$0")

stage() {
  local name=$1 samples=$2
  shift 2
  python "$here/train.py" "$samples" --out "runs/$name" --fonts runs/fonts "$@"
}

python "$here/fonts.py" "$data/fonts" --out runs/fonts
stage first "$data/train" --minutes 16 --photos 4 --crops 40 --learning-rate 2e-3
if [ ! -f runs/studied/labels.jsonl ]; then
  python "$here/package.py" runs/first/weights.npz --data "$data/train" --out runs/student
  python "$here/study.py" "$data/train" --model runs/student --out runs/studied
fi
stage second runs/studied --start runs/first/weights.npz --seed 11 \
  --minutes 30 --photos 5 --crops 48 --learning-rate 2e-3
stage third runs/studied --start runs/second/weights.npz --seed 12 --bfloat16 \
  --minutes 58 --photos 14 --crops 40 --learning-rate 1.6e-3 --steps-per-epoch 100
python "$here/package.py" runs/third/weights.npz --data "$data/train" --out runs/spotter \
  --score "$data"/dev/{openalpr,two-row,ccpd,malaysia,tight-crops}
