#!/usr/bin/env bash
# The shipped models from scratch, on two CPU cores: recipes/spotter.sh DATA
# DATA holds train/, fonts/ and dev/. Run it again to resume. The presets land in runs/.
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

# The world's scripts. Drills crowd rare characters onto one plate, and fade out stage by stage.
go_on() {
  local name=$1 start=$2
  shift 2
  stage "$name" runs/last-studied runs/spliced --start "runs/$start/weights.npz" --bfloat16 \
    --text-knee 6 --steps-per-epoch 200 "$@"
}

package() {
  python "$here/package.py" "runs/$1/weights.npz" --model "$2" --data "$data/train" --out "runs/$3" \
    --score "$data"/dev/{world,openalpr,two-row,ccpd,malaysia,tight-crops}
}

go_on scripts sixth --seed 30 --minutes 105 --photos 5 --crops 96 --learning-rate 1.2e-3
go_on drilled scripts --seed 31 --minutes 45 --photos 4 --crops 72 --learning-rate 1.1e-3 --drills 1
go_on detector drilled --seed 34 --minutes 14 --photos 24 --crops 0 --learning-rate 5e-4
go_on reader detector --seed 33 --minutes 44 --photos 0 --crops 72 --learning-rate 6e-4 --drills 0.7
package reader spotter teacher
go_on polished reader --seed 35 --minutes 25 --photos 0 --crops 72 --learning-rate 2.5e-4 --drills 0.5
package polished spotter spotter

# spotter_small starts as spotter without some of its layers.
go_on small polished --model spotter_small --teacher runs/teacher --seed 36 \
  --minutes 27 --photos 0 --crops 48 --learning-rate 3e-4 --drills 0.3
package small spotter_small spotter_small
