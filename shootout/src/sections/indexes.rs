//! The race of `throng bench`, with the rivals added.

use std::{io, path::PathBuf, time::Duration};

use anyhow::{Context, Result};
use throng::Method;
use throng_lab::bench::{Case, Entrant, Input, Rules, Source, write_table};
use throng_scenes::AnyWorkload;

use super::{Options, PAIRS};
use crate::{finders, job::Job, remote::Remote};

const ROWS: &[(&str, usize)] = &[("swirl", 40_000), ("gas", 40_000)];

/// Long enough for the slowest rival to run every round.
const RULES: Rules = Rules { budget: Some(Duration::from_secs(90)), rounds: 15, pair_limit: usize::MAX };

pub fn race(options: &Options) -> Result<()> {
    for job in options.jobs(PAIRS, ROWS) {
        let ours = Method::ALL.iter().filter(|&&method| method != Method::Brute).map(|method| {
            let (worker, job): (PathBuf, Job) =
                (options.worker.clone(), Job { method: method.name().into(), ..job.clone() });
            Entrant::new(method.name(), move |case, _| {
                Ok(Some(Box::new(Remote::start(&worker, &Job { count: case.count, ..job.clone() })?)))
            })
        });
        let rivals = finders::NAMES.iter().map(|&name| {
            Entrant::new(name, move |_, input| {
                let Input::Workload(workload) = input else { return Ok(None) };
                Ok(finders::rival(name, workload.clone()))
            })
        });
        let source = Source::Workload(AnyWorkload::named(&job.name).context("no such workload")?);
        let case = Case { name: job.name.clone(), source, count: job.count, speed: 1.0, size: 1.0 };
        println!();
        write_table(
            &mut io::stdout(),
            &RULES.heat(&case, &Vec::from_iter(ours.chain(rivals)), &mut |_| {})?,
        )?;
    }
    Ok(())
}
