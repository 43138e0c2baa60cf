#!/usr/bin/env bash
# Rates every method in one game by a round robin: tools/ratings.sh GAME DIR. It needs papan on the PATH.
set -euo pipefail

game=${1:?name a game} out=${2:?name a folder for the results}
flags=(--random-openings 2)
case $game in
go) own=(rave) flags+=(--size 9) ;;
othello) own=(corner ida) ;;
tictactoe) own=(priority ida) flags=() ;;
*) own=(priority ida) ;;
esac
for method in best random greedy minimax negamax alphabeta bnb mcts "${own[@]}"; do
    flags+=(--engine "papan --game $game --threads 1 --hash 16 --method $method" --name "$method")
done
exec papan match --game "$game" --games 10 --move-time 0.02 --margin 0.5 --seed 1 --concurrency 2 --out "$out" "${flags[@]}"
