//! For each game in a folder: how often each player chose the engine's move, and the move that gave most away.
//!
//! Usage: analyze_folder FOLDER [NODES]

use std::{env, error::Error, fs};

use papan::{Color, Engine, Game, Method, Record};

fn report(engine: &mut Engine, mut game: Game) -> Result<String, papan::Error> {
    let (mut agreed, mut played, mut worst) = ([0; 2], [0; 2], (0.0, "no mistake".to_owned()));
    while let Some(turn) = game.undo() {
        // A record may hold moves out of turn, such as handicap stones, or go on after the end.
        if turn.color != game.to_move() || game.outcome().is_some() {
            continue;
        }
        let candidates = engine.analyze(&game)?.candidates;
        let (best, player) = (&candidates[0], usize::from(turn.color == Color::White));
        played[player] += 1;
        agreed[player] += usize::from(best.mv == turn.mv);
        let chosen = candidates.iter().find(|candidate| candidate.mv == turn.mv);
        let loss = chosen.map_or(0.0, |chosen| best.value.win_rate() - chosen.value.win_rate());
        if loss > worst.0 {
            let number = game.history().len() + 1;
            worst = (loss, format!("move {number}, {}, lost {:.0}% against {}", turn.mv, 100.0 * loss, best.mv));
        }
    }
    Ok(format!("Black agreed in {} of {}, White in {} of {}; {}", agreed[0], played[0], agreed[1], played[1], worst.1))
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = env::args().nth(1).ok_or("usage: analyze_folder FOLDER [NODES]")?;
    let mut engine = match env::args().nth(2) {
        Some(nodes) => Engine::new(Method::Best).option("nodes", &nodes)?,
        None => Engine::new(Method::Best).option("move-time", "0.1")?,
    };
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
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
