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
    # Level 10 alone plays by time. It gets a fifth of its usual second, so that the match is short.
    upper="papan --threads 1 --level $level"
    ((level < 10)) || upper+=" --move-time 0.2"
    papan match --game "$game" --games 100 --seed 1 --concurrency 2 --out "$out/$level" "${flags[@]}" \
        --engine "$upper" --name "level $level" \
        --engine "papan --threads 1 --level $((level - 1))" --name "level $((level - 1))"
done
