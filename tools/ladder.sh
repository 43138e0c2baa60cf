#!/usr/bin/env bash
# Plays each level against the one below: tools/ladder.sh GAME DIR [LEVEL...]. It needs papan on the PATH.
set -euo pipefail

game=${1:?name a game} out=${2:?name a folder for the results}
shift 2
(($#)) || set -- {2..10}
mkdir -p "$out"
case $game in
go) flags=(--size 9 --komi 7 --random-openings 2) ;;
gomoku | renju)
    [[ -s $out/openings.txt ]] || papan train openings --game "$game" --count 50 --nodes 300000 --out "$out/openings.txt"
    flags=(--openings "$out/openings.txt")
    ;;
*) flags=(--random-openings 4) ;;
esac
for level; do
    # Only level 10 uses up this time, which is a tenth of its usual.
    papan match --game "$game" --games 100 --move-time 0.1 --margin 1 --seed 1 --concurrency 2 --out "$out/$level" \
        "${flags[@]}" --engine "papan --threads 1 --level $level" --name "level $level" \
        --engine "papan --threads 1 --level $((level - 1))" --name "level $((level - 1))"
done
