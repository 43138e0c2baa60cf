//! For each game in a folder: how often each player chose the engine's move, and the move that gave most away.
//!
//! Usage: analyze_folder FOLDER [NODES]

use std::{env, error::Error, fs, path::Path};

use papan::{Color, Engine, Game, Method, Move, Record};

/// The best move, and Black's chance of winning.
fn assess(engine: &mut Engine, game: &Game) -> Result<(Option<Move>, f32), papan::Error> {
    if let Some(outcome) = game.outcome() {
        return Ok((None, outcome.winner().map_or(0.5, |winner| f32::from(winner == Color::Black))));
    }
    let best = engine.analyze(game)?.candidates.remove(0);
    let chance = best.value.win_rate();
    Ok((Some(best.mv), if game.to_move() == Color::Black { chance } else { 1.0 - chance }))
}

fn report(engine: &mut Engine, mut game: Game) -> Result<String, papan::Error> {
    let (mut agreed, mut played, mut worst) = ([0; 2], [0; 2], (0.01, "no mistake".to_owned()));
    let (_, mut after) = assess(engine, &game)?;
    while let Some(turn) = game.undo() {
        let (best, before) = assess(engine, &game)?;
        let (player, loss) = if turn.color == Color::Black { (0, before - after) } else { (1, after - before) };
        played[player] += 1;
        if best == Some(turn.mv) {
            agreed[player] += 1;
        } else if loss > worst.0 {
            worst = (loss, format!("move {}, {}, lost {:.0}%", game.history().len() + 1, turn.mv, 100.0 * loss));
        }
        after = before;
    }
    Ok(format!("Black agreed in {} of {}, White in {} of {}; {}", agreed[0], played[0], agreed[1], played[1], worst.1))
}

fn is_record(path: &Path) -> bool {
    let ending = path.extension().unwrap_or_default();
    ["sgf", "gib", "ngf", "pgn", "wtb", "ggf", "psq"].iter().any(|known| ending.eq_ignore_ascii_case(known))
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = env::args().nth(1).ok_or("usage: analyze_folder FOLDER [NODES]")?;
    let mut engine = match env::args().nth(2) {
        Some(nodes) => Engine::new(Method::Best).option("nodes", &nodes)?,
        None => Engine::new(Method::Best).option("move-time", "0.1")?,
    };
    let entries = fs::read_dir(&folder).map_err(|why| format!("cannot read {folder}: {why}"))?;
    let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).filter(|path| is_record(path)).collect();
    paths.sort();
    for path in paths {
        let records = Record::load_all(&path).inspect_err(|why| eprintln!("skipped: {why}"));
        for record in records.into_iter().flatten() {
            match record {
                Ok(record) => println!("{path:?}: {}", report(&mut engine, record.game().clone())?),
                Err(why) => eprintln!("skipped: {why}"),
            }
        }
    }
    Ok(())
}
