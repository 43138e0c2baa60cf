//! `papan bench`.

use std::io::{self, Write};

use anyhow::{Result, bail};
use clap::Args;

use crate::engine::bench::{BENCHMARKS, Measurement};
use crate::grid::quoted;
use crate::platform::Simd;

#[derive(Args)]
pub struct Bench {
    /// Run only the benchmarks whose names contain one of these, or the one of exactly that name
    #[arg(value_name = "NAME")]
    filters: Vec<String>,
    /// Also compare each search's rate on this many threads with its rate on one
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    threads: Option<u16>,
}

impl Bench {
    pub fn run(&self) -> Result<()> {
        let names = || BENCHMARKS.iter().map(|benchmark| benchmark.name);
        let matches = |filter: &str, name: &str| {
            if names().any(|exact| exact == filter) { name == filter } else { name.contains(filter) }
        };
        if let Some(filter) = self.filters.iter().find(|filter| !names().any(|name| matches(filter, name))) {
            bail!("no benchmark matches {}; these exist: {}", quoted(filter), names().collect::<Vec<_>>().join(", "));
        }
        let wanted = |name: &str| self.filters.is_empty() || self.filters.iter().any(|filter| matches(filter, name));

        let mut out = io::stdout().lock();
        writeln!(out, "papan {}, {} vector path", env!("CARGO_PKG_VERSION"), Simd::chosen())?;
        writeln!(out, "{:18}{:>12} {:9}{:>8}{:>13}  signature", "benchmark", "count", "unit", "seconds", "per second")?;
        for benchmark in BENCHMARKS.iter().filter(|benchmark| wanted(benchmark.name)) {
            let result @ Measurement { count, time, signature } = benchmark.run();
            let name = benchmark.name;
            let unit = benchmark.unit();
            let seconds = time.as_secs_f64();
            let rate = result.per_second();
            write!(out, "{name:18}{count:>12} {unit:9}{seconds:>8.3}{rate:>13.0}  {signature:08x}")?;
            if let Some(threads) = self.threads
                && let Some((one, many)) = benchmark.run_threads(1).zip(benchmark.run_threads(threads.into()))
            {
                write!(out, "   {:.2} times the rate on {threads} threads", many.per_second() / one.per_second())?;
            }
            writeln!(out)?;
        }
        Ok(())
    }
}
