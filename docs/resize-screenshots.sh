#!/bin/sh
# Makes the pictures of resize-lab.md. Usage: docs/resize-screenshots.sh [PROGRAM]
set -eu
program=$(realpath "${1:-build/shapescope}")
cd "$(dirname "$0")/.."
mkdir -p docs/images
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

shoot() {
  name=$1
  shift
  xvfb-run -a -s "-screen 0 1280x800x24" "$program" --window-size 1280x800 --screenshot "docs/images/$name.png" "$@"
}

shoot resize-ring --pattern ring --policy pillow:bilinear --policy opencv:linear --reference 2 --pixel 3,7
shoot resize-grid --pattern numbers --grid textbook --border-value 255 --reference 7 --pixel 0,0 --theme dark
"$program" resize assets/images/chelsea.png -o "$scratch/served.png" --size 224x224 --preset opencv:linear
shoot resize-identify assets/images/chelsea.png "$scratch/served.png"
"$program" compare assets/images/rocket.jpg --size 224x150 --difference -o docs/images/resize-sheet.png \
  --policy pillow:bilinear --policy opencv:linear --policy tf1:bilinear
