#!/usr/bin/env bash
# Plays Go's levels on 19x19 against programs whose ranks among people are known. The same command resumes.
# Usage: tools/ranks.sh DIR KATAGO B10C128 PYTHON PACHI [katrain|katago|gnugo|pachi]...
# PYTHON has the package katrain, and PACHI is the folder in which Pachi was built. It needs papan and gnugo on the PATH.
set -euo pipefail

(($# >= 5)) || { sed -n 's/^# Usage/Usage/p' "$0" >&2 && exit 2; }
out=$1 katago=$2 net=$3 python=$4 pachi=$5 tools=$(dirname "$0")
shift 5
(($#)) || set -- katrain katago gnugo pachi
# Copies of a game would say nothing, and some of these programs leave little to chance.
even=(--komi 7 --random-openings 2 --seed 1 --concurrency 2)
policy="'$katago' gtp -model '$net' -config /dev/null -override-config rules=chinese,maxVisits=1,numSearchThreads=1"
policy+=,numEigenThreadsPerModel=1,chosenMoveTemperatureEarly=0,chosenMoveTemperature=0,ponderingEnabled=false
policy+=,logAllGTPCommunication=false,logSearchInfo=false,logToStderr=false,allowResignation=false,resignThreshold=-1

# against NAME LEVEL GAMES COMMAND [FLAG...]
against() {
    papan match "${even[@]}" --games "$3" --out "$out/$1-$2" --engine "papan --level $2" --name "level $2" \
        --engine "$4" --name "$1" "${@:5}"
}

for peer; do
    case $peer in
    katrain)
        level=0
        for kyu in 18 15 10 5 0 -2; do
            against "katrain$kyu" $((++level)) 20 \
                "'$python' '$tools/checks/katrain_bot.py' --katago '$katago' --net '$net' --kyu $kyu"
        done
        ;;
    katago) for level in 7 8 9; do against katago $level 20 "$policy"; done ;;
    gnugo) for level in 3 4; do against gnugo $level 10 "gnugo --mode gtp --level 10 --chinese-rules --positional-superko"; done ;;
    pachi) for level in 4 5; do against pachi $level 6 "./pachi -t =5000 --nodcnn threads=1,pondering=0" --dir "$pachi"; done ;;
    *) echo "no such peer: $peer" >&2 && exit 2 ;;
    esac
done
