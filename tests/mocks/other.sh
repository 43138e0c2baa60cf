#!/bin/sh
# An engine that speaks Gomocup or NBoard, for the referee's tests: other.sh MOVE...
# It plays the given moves in each game, and appends every line that it reads to MOCK_LOG.
while read -r line; do
    printf '%s\n' "$line" >>"$MOCK_LOG"
    case $line in
    ABOUT) echo 'name="mock"' ;;
    START*) echo OK ;;
    BEGIN | TURN* | DONE) printf 'MESSAGE thinking\r\n\r\n%s\r\n' "$1" && shift ;;
    ping*) echo "status idle" && echo "pong ${line#ping }" ;;
    go) echo "nodestats 1 0" && echo "=== $1/0.50/0.01" && shift ;;
    END | quit) exit ;;
    esac
done
