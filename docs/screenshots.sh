#!/usr/bin/env bash
# Makes the pictures in docs/images from the built-in samples. Usage: docs/screenshots.sh [PROGRAM [NAME...]]
set -euo pipefail
program=$(realpath "${1:-$(dirname "$0")/../build/shapescope}")
wanted=("${@:2}")
cd "$(dirname "$0")"
mkdir -p images

# NAME FLAGS...
shoot() {
  if ((${#wanted[@]})) && [[ " ${wanted[*]} " != *" $1 "* ]]; then return; fi
  xvfb-run -a "$program" --window-size 1440x900 "${@:2}" --screenshot "images/$1.png"
}

shoot shapes --sample unet --dim N=1 --dim H=250 --dim W=256 --select up4/concat
shoot table --sample resnet --dim N=1 --dim H=224 --dim W=224 --view table --search 56x56 --theme dark
shoot inspector --sample lenet --dim N=1 --view blocks --select pool1
shoot resize --sample chelsea --policy pillow:bilinear --policy opencv:linear --policy tf1:bilinear --zoom 3 --pixel 76,57
shoot layouts --tab layouts
shoot diff --sample port
