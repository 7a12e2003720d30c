#!/usr/bin/env bash
# The shipped character classifiers from scratch, on one CPU core: recipes/characters.sh DATA
# DATA holds train/, fonts/ and dev/. Run it again to resume. The presets land in runs/characters/shipped.
set -euo pipefail
data=${1:?name the data folder}
here=$(dirname "$0")

python "$here/fonts.py" "$data/fonts" --out runs/fonts
python "$here/cut_characters.py" "$data/train/crops" --out runs/characters/real
python "$here/characters.py" "$data/train/scenes" --validation runs/characters/real \
  --fonts runs/fonts --work runs/characters/shipped --score "$data/dev/malaysia-characters"
