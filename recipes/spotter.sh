#!/usr/bin/env bash
# The shipped model from scratch, on two CPU cores: recipes/spotter.sh DATA
# DATA holds train/, fonts/ and dev/. Run it again to resume. The preset lands in runs/spotter.
set -euo pipefail
data=${1:?name the data folder}
here=$(dirname "$0")
# With these, glibc keeps each step's memory for the next one, which saves page faults.
export GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=4000000000

stage() {
  local name=$1
  shift
  python "$here/train.py" "$@" --out "runs/$name" --fonts runs/fonts
}

study() {
  [ -f "runs/$2/labels.jsonl" ] && return
  python "$here/package.py" "runs/$1/weights.npz" --data "$data/train" --out "runs/$1-model"
  python "$here/study.py" "$data/train" --model "runs/$1-model" --out "runs/$2"
}

python "$here/fonts.py" "$data/fonts" --out runs/fonts
stage first "$data/train" --minutes 16 --photos 4 --crops 40 --learning-rate 2e-3
study first studied
stage second runs/studied --start runs/first/weights.npz --seed 11 \
  --minutes 30 --photos 5 --crops 48 --learning-rate 2e-3
stage third runs/studied --start runs/second/weights.npz --seed 12 --bfloat16 \
  --minutes 58 --photos 14 --crops 40 --learning-rate 1.6e-3 --steps-per-epoch 100
study third restudied
stage fourth runs/restudied --start runs/third/weights.npz --seed 21 --bfloat16 \
  --minutes 24 --photos 12 --crops 80 --learning-rate 1.2e-3 --steps-per-epoch 100
stage fifth runs/restudied --start runs/fourth/weights.npz --seed 22 --bfloat16 \
  --minutes 72 --photos 12 --crops 88 --learning-rate 6e-4 --steps-per-epoch 100 --text-knee 6
study fifth last-studied
[ -f runs/spliced/labels.jsonl ] ||
  python "$here/splice.py" runs/last-studied --model runs/fifth-model --out runs/spliced
stage sixth runs/last-studied runs/spliced --start runs/fifth/weights.npz --seed 23 --bfloat16 \
  --minutes 95 --photos 10 --crops 96 --learning-rate 5e-4 --steps-per-epoch 100 --text-knee 6
python "$here/package.py" runs/sixth/weights.npz --data "$data/train" --out runs/spotter \
  --score "$data"/dev/{openalpr,two-row,ccpd,malaysia,tight-crops}
