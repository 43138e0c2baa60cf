#!/usr/bin/env bash
# Packs the GPU's recipe for Go's network, and runs the archive alone at a toy scale, in steps that resume.
# Usage: go_recipe.sh PAPAN PYTHON TEACHER DATA [FLAGS OF rounds.py]
set -euo pipefail
papan=$1 python=$2 teacher=$3 data=$4
shift 4
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

"$python" "$(dirname "$0")/../go_net/pack.py" --papan "$papan" --transformer "$teacher" --data "$data" \
    --share 0.001 --out "$folder/all.tar.gz"
cd "$folder"
tar -xf all.tar.gz
steps=1
until "$python" tools/go_net/rounds.py --recipe gpu --transformer transformer.bin.gz --data data --out best.bin.gz \
    --scale 0.0002 --fit "--points 2000 --measure 20" --move-limit 20 --seconds 60 "$@" 2>log; do
    status=$?
    if ((status != 3 || ++steps > 15)); then
        tail log >&2
        exit 1
    fi
done
echo genmove b | target/release/papan --nodes 2 --net runs/go/round-1/go.bin.gz | grep -q '^= [A-Za-z]'
echo "The recipe ends in $steps steps, and its network plays"
