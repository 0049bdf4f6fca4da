//! Small scenes whose right result is known from mechanics, and which physics engines often get wrong.

mod history;
mod impacts;
mod loads;
mod precision;
mod props;
mod resting;
mod stacks;

use std::path::Path;

use anyhow::Result;
use throng_scenes::Kind;

pub use self::history::{History, distance, greatest};
use super::{
    N,
    replay::{Push, Replay},
    rivals::{Rival, Tuning},
    scenes::{Body, Description},
};
use crate::verdict::{Reading, Right, Row};

/// The steps in a second.
const RATE: usize = 60;

struct Trial {
    name: &'static str,
    /// The scene, and what is measured in it.
    about: &'static str,
    replay: Replay,
    right: Right,
    measure: Box<dyn Fn(&History) -> Reading>,
}

/// A run of a scene that is left to itself.
fn run(description: Description, seconds: f32) -> Replay {
    Replay { description, steps: (seconds * RATE as f32).round() as usize, pushes: Vec::new() }
}

/// Returns the name and the row of each trial that `is_wanted`. A trial is run when its row is taken.
pub fn rows(
    worker: &Path,
    is_wanted: impl Fn(&str) -> bool,
) -> impl Iterator<Item = (&'static str, Result<Row>)> {
    let all = [stacks::all(), loads::all(), impacts::all(), resting::all(), precision::all()];
    let wanted = all.into_iter().flatten().filter(move |trial| is_wanted(trial.name));
    wanted.map(|trial| (trial.name, trial.row(worker)))
}

impl Trial {
    fn row(&self, worker: &Path) -> Result<Row> {
        let ours = (self.measure)(&History::of_throng(&self.replay, worker)?);
        let [first, second] = Rival::ALL.map(|rival| self.best_reading(rival));
        Ok(Row { about: self.about, right: self.right, readings: [ours, first, second] })
    }

    /// Runs a rival with one set of options after another, and returns the first right reading, or else the
    /// nearest. An option can help in one scene and harm in another, so no single set is a rival's best.
    fn best_reading(&self, rival: Rival) -> Reading {
        type IsBullet = fn(&Body) -> bool;
        let unrestricted = Tuning { is_unrestricted: true, ..Tuning::default() };
        let mut attempts: Vec<(Tuning, IsBullet)> = vec![
            (Tuning::default(), |_| false),
            (unrestricted, |body| body.velocity != [0.0; N]),
            (unrestricted, |_| true),
        ];
        if rival == Rival::Rapier {
            attempts.push((Tuning { looks_ahead: true, ..unrestricted }, |_| true));
        }
        let mut readings = Vec::new();
        for (tuning, is_bullet) in attempts {
            let mut replay = self.replay.clone();
            for body in &mut replay.description.bodies {
                body.bullet = body.kind == Kind::Dynamic && is_bullet(body);
            }
            let reading = (self.measure)(&History::of_rival(&replay, rival, tuning));
            if self.right.accepts(reading) {
                return reading;
            }
            readings.push(reading);
        }
        let excess = |reading: &Reading| self.right.excess(*reading);
        readings.into_iter().min_by(|a, b| excess(a).total_cmp(&excess(b))).expect("there are attempts")
    }
}
