//! `papan review`.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};

use super::EngineFlags;
use crate::record::{self, file, sgf};
use crate::review::{Review, page};
use crate::session::Session;
use crate::time::TimeSource;

#[derive(Args)]
pub struct ReviewArgs {
    /// A record in any format that papan reads. It is never changed
    file: PathBuf,
    /// Where to write the annotated record [default: FILE's name, ending in .review.sgf]
    #[arg(long, value_name = "FILE")]
    sgf: Option<PathBuf>,
    /// Where to write the page [default: FILE's name, ending in .review.html]
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// How many mistakes to show
    #[arg(long, value_name = "N", default_value_t = 5)]
    mistakes: usize,
    #[command(flatten)]
    engine: EngineFlags<false>,
}

impl ReviewArgs {
    pub fn run(self) -> Result<()> {
        let input = self.file.display();
        let bytes = file::read(&self.file).with_context(|| format!("cannot read {input}"))?;
        let mut session = Session::new(self.engine.options()?, TimeSource::real())?;
        let loaded = record::read(&bytes, session.context()).with_context(|| format!("cannot load {input}"))?;
        loaded.warnings.iter().for_each(|warning| log::warn!("{input}: {warning}"));
        let outputs = self.outputs()?;

        let rules = loaded.record.game.rules();
        let moves = loaded.record.game.history().len();
        let text = record::text(&bytes);
        let original = if record::is_sgf(&text) { text } else { sgf::write(&loaded.record).into() };
        session.load(loaded.record)?;
        let bar = ProgressBar::new(moves as u64 + 1)
            .with_style(ProgressStyle::with_template("{bar:24} {pos}/{len} positions, eta {eta}")?);
        let review = Review::of(&mut session, self.mistakes, || bar.inc(1))?;
        bar.finish_and_clear();

        for (path, content) in
            outputs.iter().zip([sgf::annotate(&original, rules, &review.annotations())?, page(&review)])
        {
            file::write(path, &content).with_context(|| format!("cannot write {}", path.display()))?;
        }
        let mut out = io::stdout().lock();
        writeln!(
            out,
            "{rules}, {moves} moves. {}",
            if review.mistakes.is_empty() { "No mistake was found." } else { "The worst mistakes:" }
        )?;
        review.mistakes.iter().try_for_each(|mistake| writeln!(out, "  {}", review.describe(mistake)))?;
        Ok(writeln!(out, "Wrote {} and {}", outputs[0].display(), outputs[1].display())?)
    }

    /// The two files to write. They are checked before the analysis, which may be long.
    fn outputs(&self) -> Result<[PathBuf; 2]> {
        let paths = [(&self.sgf, "review.sgf"), (&self.html, "review.html")]
            .map(|(given, end)| given.clone().unwrap_or(self.file.with_extension(end)));
        let mut taken = vec![fs::canonicalize(&self.file)?];
        for path in &paths {
            let absolute = std::path::absolute(path)?;
            let folder = absolute.parent().unwrap_or(&absolute);
            let folder = tempfile::tempfile_in(folder)
                .and_then(|_| fs::canonicalize(folder))
                .with_context(|| format!("cannot write {}", path.display()))?;
            let real = fs::canonicalize(path).unwrap_or(folder.join(path.file_name().unwrap_or_default()));
            if taken.contains(&real) {
                bail!("writing {} would overwrite the input or the other output", path.display());
            }
            taken.push(real);
        }
        Ok(paths)
    }
}
