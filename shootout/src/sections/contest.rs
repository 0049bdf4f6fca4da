//! One row's race between Throng and its rivals.

use anyhow::{Result, ensure};
use throng_lab::{Contender, Frame, Schedule, Summary, race, text::figure};

use super::Options;
use crate::{finders::Rivals, job::Job};

/// A rival this many times slower than the fastest rival, over the same frames, retires.
const HOPELESS: f64 = 3.0;

/// The titles of [`Outcome::cells`], after that of Throng's time.
pub const COLUMNS: [&str; 3] = ["Lead", "Lead at p95", "Rivals, ms"];

pub struct Outcome {
    ours: Summary,
    /// Those that ran every frame come first, and the faster first among equals.
    rivals: Vec<Standing>,
}

struct Standing {
    name: &'static str,
    summary: Summary,
    has_retired: bool,
}

impl Outcome {
    /// A retired rival gives no lead, as its time is that of other frames than ours.
    fn lead(&self, measure: fn(&Summary) -> f64) -> f64 {
        let finishers = self.rivals.iter().filter(|rival| !rival.has_retired);
        let best = finishers.map(|rival| measure(&rival.summary)).min_by(f64::total_cmp);
        best.expect("the fastest rival never retires") / measure(&self.ours)
    }

    pub fn cells(&self) -> [String; 4] {
        let listed = |rival: &Standing| {
            format!(
                "{} {}{}",
                rival.name,
                figure(rival.summary.mean),
                if rival.has_retired { "†" } else { "" }
            )
        };
        [
            figure(self.ours.mean),
            format!("**{:.1}x**", self.lead(|summary| summary.mean)),
            format!("{:.1}x", self.lead(|summary| summary.p95)),
            self.rivals.iter().map(listed).collect::<Vec<_>>().join("; "),
        ]
    }
}

/// Races Throng against `rivals`, and checks that they `agree` with it.
pub fn contest(
    options: &Options,
    job: &Job,
    rivals: Rivals,
    schedule: Schedule,
    agree: impl Fn(&[Frame], &[Frame]) -> bool,
) -> Result<Outcome> {
    let (names, mut contenders): (Vec<&str>, Vec<Box<dyn Contender>>) = rivals.into_iter().unzip();
    contenders.push(Box::new(options.throng(job)?));
    let mut entrants: Vec<&mut dyn Contender> = contenders.iter_mut().map(|each| &mut **each as _).collect();
    let mut frames = race(&mut entrants, schedule, |index, frames| {
        index == names.len() || !is_hopeless(&frames[index], &frames[..names.len()], schedule)
    });
    let ours = frames.remove(names.len());
    let mut rivals = Vec::new();
    for (name, theirs) in names.into_iter().zip(&frames) {
        let results = [ours[theirs.len() - 1].result, theirs[theirs.len() - 1].result];
        ensure!(
            agree(&ours, theirs),
            "{name} disagrees with Throng on {job:?}; the last results are {results:?}"
        );
        rivals.push(Standing {
            name,
            summary: schedule.summarise(theirs),
            has_retired: theirs.len() < ours.len(),
        });
    }
    rivals.sort_by(|a, b| a.has_retired.cmp(&b.has_retired).then(a.summary.mean.total_cmp(&b.summary.mean)));
    Ok(Outcome { ours: schedule.summarise(&ours), rivals })
}

/// Only rivals that are still running compare, since a scene may grow costlier after another has retired.
/// The medians must agree with the means, or one stall of the machine could retire the fastest rival.
fn is_hopeless(own: &[Frame], rivals: &[Vec<Frame>], schedule: Schedule) -> bool {
    let Summary { mean, median, .. } = schedule.summarise(own);
    let mut running =
        rivals.iter().filter(|rival| rival.len() == own.len()).map(|rival| schedule.summarise(rival));
    running.any(|rival| mean > HOPELESS * rival.mean && median > HOPELESS * rival.median)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn one_stall_retires_no_one() {
        let turn =
            |times: [u64; 4]| times.map(|time| Frame { time: Duration::from_millis(time), result: [0; 2] });
        let (schedule, steady) = (Schedule { warm_up: 0, rounds: 1, frames: 3 }, [turn([2; 4]).into()]);
        assert!(!is_hopeless(&turn([1, 1, 100, 1]), &steady, schedule));
        assert!(is_hopeless(&turn([7; 4]), &steady, schedule));
    }

    #[test]
    fn a_retired_rival_neither_retires_another_nor_sets_the_lead() {
        let turn = |time: u64| vec![Frame { time: Duration::from_millis(time), result: [0; 2] }; 2];
        let schedule = Schedule { warm_up: 0, rounds: 2, frames: 1 };
        assert!(is_hopeless(&turn(4), &[turn(1), turn(4)], schedule));
        let running = [turn(1), turn(39)].concat();
        assert!(!is_hopeless(&running, &[running.clone(), turn(4)], schedule));

        let standing = |name, frames: &[Frame], has_retired| Standing {
            name,
            summary: schedule.summarise(frames),
            has_retired,
        };
        let rivals = vec![standing("A", &running, false), standing("B", &turn(4), true)];
        let [_, lead, _, listed] = Outcome { ours: schedule.summarise(&turn(10)), rivals }.cells();
        assert_eq!([lead, listed], ["**2.0x**", "A 20.0; B 4.00†"]);
    }
}
