#!/usr/bin/env bash
# Plays handicap games of Go on 19x19, in which the first engine always takes Black. It needs papan on the PATH.
# Usage: tools/handicap.sh STONES GAMES DIR FLAGS OF papan match...
set -euo pipefail

stones=${1:?name the handicap} games=${2:?name a number of games} out=${3:?name a folder for the results}
shift 3
points=$(echo "fixed_handicap $stones" | papan)
[[ $points == =* ]] || { echo "$points" >&2 && exit 1; }
mkdir -p "$out"
{ for point in ${points#=}; do echo "play black $point"; done && echo printsgf; } | papan | sed -n '/(;/,$p' |
    sed 's/^= //' >"$out/stones.sgf"
# A match swaps the colours in its second game, so each game is a match of its own.
seq "$games" | xargs -P 2 -I NUMBER papan match --komi 0.5 --openings "$out/stones.sgf" --games 1 --seed NUMBER \
    --out "$out/NUMBER" "$@" >/dev/null
for game in $(seq "$games"); do grep -o '"winner":[^,]*' "$out/$game/games.jsonl"; done | sort | uniq -c
