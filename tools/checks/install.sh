#!/usr/bin/env bash
# Installs papan from the committed history and from its package archive, and plays each in an empty folder.
set -euo pipefail

repo=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

plays() {
    mkdir "$1/empty"
    for game in go othello gomoku renju tictactoe; do
        (cd "$1/empty" && echo "genmove b" | ../bin/papan --game "$game" --nodes 200) | grep -Eq '^= [A-Z][0-9]+$'
    done
    echo "papan installed from its $(basename "$1") plays every game"
}

# What is checked is that no file is missing, so a quick unoptimised build will do.
export CARGO_TARGET_DIR=$work/target CARGO_PROFILE_DEV_OPT_LEVEL=0
cargo install --quiet --debug --locked --root "$work/repository" --git "file://$repo" papan
plays "$work/repository"

cargo package --quiet --manifest-path "$repo/Cargo.toml" --no-verify --allow-dirty
bytes=$(cat "$work"/target/package/papan-*.crate | wc -c)
echo "The archive has $bytes bytes, of the 10,000,000 allowed"
((bytes < 10000000))
tar -xzf "$work"/target/package/papan-*.crate -C "$work"
cargo install --quiet --debug --locked --root "$work/archive" --path "$work"/papan-*/
plays "$work/archive"
