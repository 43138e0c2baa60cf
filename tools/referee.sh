#!/usr/bin/env bash
# Builds papan and referees a match: tools/referee.sh [ARGUMENTS OF `papan match`]
# The papan just built comes first on the PATH, so --engine papan means this one. With no arguments, a demonstration.
set -euo pipefail

repo=$(cd "$(dirname "$0")/.." && pwd)
build=${CARGO_TARGET_DIR:-$repo/target}
cargo build --release --quiet --manifest-path "$repo/Cargo.toml" --target-dir "$build"
PATH=$(cd "$build/release" && pwd):$PATH

if (($# == 0)); then
    mkdir -p "$repo/runs"
    out=$(mktemp -d "$repo/runs/demonstration-XXXX")
    echo "Othello at three strengths. The games and a chart go to $out" >&2
    set -- --game othello --games 20 --random-openings 4 --move-time 0.5 --out "$out" \
        --engine 'papan --depth 5' --engine 'papan --depth 2' --engine 'papan --method random'
fi
exec papan match "$@"
