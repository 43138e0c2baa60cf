//! `papan review`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};

use super::{EngineFlags, check_tree};
use crate::record::output::Output;
use crate::record::stamp::Stamp;
use crate::record::{Input, sgf};
use crate::review::{Review, page};
use crate::session::Session;
use crate::text::printable;
use crate::time::TimeSource;

#[derive(Args)]
pub struct ReviewArgs {
    /// A record in any format that papan reads. It is never changed. FILE:N is game N of a collection, and - is stdin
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
        let (input, options) = (Input::file_or_stdin(&self.file), self.engine.options()?);
        let mut session = Session::new(options.clone(), TimeSource::real())?;
        let collection = input.open(session.context()).with_context(|| format!("cannot read {input}"))?;
        let loaded = collection.choose(input.number).with_context(|| format!("cannot load {input}"))?;
        loaded.warnings.iter().for_each(|warning| log::warn!("{input}: {warning}"));

        let number = input.number.map(|number| format!("{number}.")).unwrap_or_default();
        let named =
            |end: &str| input.path.clone().unwrap_or("stdin".into()).with_extension(format!("{number}review.{end}"));
        let (sgf_path, html_path) =
            (self.sgf.unwrap_or_else(|| named("sgf")), self.html.unwrap_or_else(|| named("html")));
        let files: [&Path; 3] = [input.source(), &sgf_path, &html_path];
        let overwrite = options.overwrite;
        let outputs = [
            Output { path: &sgf_path, inputs: &files[..1], overwrite, is_ours: &|old| Stamp::Sgf.is_intact(old) },
            Output { path: &html_path, inputs: &files[..2], overwrite, is_ours: &|old| Stamp::Html.is_intact(old) },
        ];
        let cannot_write = |output: &Output| format!("cannot write {}", output.path.display());
        // The analysis may be long.
        outputs.iter().try_for_each(|output| output.check().with_context(|| cannot_write(output)))?;
        check_tree(&options, &files)?;

        let rules = loaded.record.game().rules();
        session.load(loaded.record, None)?;
        let bar =
            ProgressBar::new(0).with_style(ProgressStyle::with_template("{bar:24} {pos}/{len} positions, eta {eta}")?);
        let review = Review::of(&mut session, self.mistakes, |positions| {
            bar.set_length(positions as u64);
            bar.inc(1);
        })?;
        bar.finish_and_clear();

        let annotated = sgf::write(&review.annotated());
        let with_others =
            collection.with_game(Some(0), &annotated).filter(|_| input.number.is_none() && collection.len() > 1);
        for (output, contents) in
            outputs.iter().zip([Stamp::Sgf.on(&with_others.unwrap_or(annotated)), Stamp::Html.on(&page(&review))])
        {
            output.write(contents).with_context(|| cannot_write(output))?;
        }
        let mut out = io::stdout().lock();
        let verdict = if review.mistakes.is_empty() { "No mistake was found." } else { "The worst mistakes:" };
        let opening = review.opening().map(|name| format!(" The opening is the {name}.")).unwrap_or_default();
        writeln!(out, "{rules}, {} moves.{opening} {verdict}", review.moves())?;
        review.mistakes.iter().try_for_each(|mistake| writeln!(out, "  {}", review.describe(mistake)))?;
        Ok(writeln!(out, "{}", printable(&format!("Wrote {} and {}", sgf_path.display(), html_path.display())))?)
    }
}
