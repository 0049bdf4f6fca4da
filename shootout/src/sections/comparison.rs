//! Races Throng against its rivals on one row of a table, and works out its lead.

use anyhow::{Result, ensure};
use throng_lab::{Contender, Frame, Schedule, Summary, race, text::figure};

use super::Options;
use crate::{finders::Rivals, job::Job};

/// A rival is dropped once it is this many times slower than the fastest rival, over the same frames.
const DROP_FACTOR: f64 = 3.0;

/// The titles of [`Comparison::cells`], but for the first, which is Throng's time.
pub const COLUMNS: [&str; 3] = ["Lead", "Lead at p95", "Rivals, ms"];

pub struct Comparison {
    ours: Summary,
    /// The rivals that ran every frame come first, and each group is sorted fastest first.
    rivals: Vec<RivalResult>,
}

struct RivalResult {
    name: &'static str,
    summary: Summary,
    was_dropped: bool,
}

impl RivalResult {
    fn time_cell(&self) -> String {
        format!("{}{}", figure(self.summary.mean), if self.was_dropped { "†" } else { "" })
    }
}

impl Comparison {
    /// Returns the best rival's time divided by Throng's, by one statistic. Dropped rivals are left out,
    /// because their times cover fewer frames than Throng's.
    pub fn lead(&self, statistic: fn(&Summary) -> f64) -> f64 {
        let finishers = self.rivals.iter().filter(|rival| !rival.was_dropped);
        let best = finishers.map(|rival| statistic(&rival.summary)).min_by(f64::total_cmp);
        best.expect("the fastest rival is never dropped") / statistic(&self.ours)
    }

    /// The name of the rival that sets the lead.
    pub fn fastest_rival(&self) -> &'static str {
        self.rivals[0].name
    }

    /// The mean time of the rival of this name or, if there is none, of Throng.
    pub fn time_cell(&self, engine: &str) -> String {
        let rival = self.rivals.iter().find(|rival| rival.name == engine);
        rival.map_or_else(|| figure(self.ours.mean), RivalResult::time_cell)
    }

    pub fn cells(&self) -> [String; 4] {
        let listed = |rival: &RivalResult| format!("{} {}", rival.name, rival.time_cell());
        [
            figure(self.ours.mean),
            format!("**{:.1}x**", self.lead(|summary| summary.mean)),
            format!("{:.1}x", self.lead(|summary| summary.p95)),
            self.rivals.iter().map(listed).collect::<Vec<_>>().join("; "),
        ]
    }
}

/// Races Throng against `rivals`, and fails unless `agree` accepts Throng's frames beside each rival's.
pub fn race_rivals(
    options: &Options,
    job: &Job,
    rivals: Rivals,
    schedule: Schedule,
    agree: impl Fn(&[Frame], &[Frame]) -> bool,
) -> Result<Comparison> {
    let (names, mut contenders): (Vec<&str>, Vec<Box<dyn Contender>>) = rivals.into_iter().unzip();
    contenders.push(Box::new(options.throng(job)?));
    let mut racing: Vec<&mut dyn Contender> =
        contenders.iter_mut().map(|contender| &mut **contender as _).collect();
    let mut frames = race(&mut racing, schedule, |index, frames| {
        index == names.len() || !is_too_slow(&frames[index], &frames[..names.len()], schedule)
    });
    let ours = frames.remove(names.len());
    let mut rivals = Vec::new();
    for (name, theirs) in names.into_iter().zip(&frames) {
        let results = [ours[theirs.len() - 1].result, theirs[theirs.len() - 1].result];
        ensure!(
            agree(&ours, theirs),
            "{name} disagrees with Throng on {job:?}; the last results are {results:?}"
        );
        rivals.push(RivalResult {
            name,
            summary: schedule.summarise(theirs),
            was_dropped: theirs.len() < ours.len(),
        });
    }
    rivals.sort_by(|a, b| a.was_dropped.cmp(&b.was_dropped).then(a.summary.mean.total_cmp(&b.summary.mean)));
    Ok(Comparison { ours: schedule.summarise(&ours), rivals })
}

/// Whether the rival with the frames `own` should be dropped.
///
/// It is compared only with rivals that are still running, since a scene may grow costlier after one has been
/// dropped. Both its mean and its median must be too slow, or one stall of the machine could drop the fastest
/// rival.
fn is_too_slow(own: &[Frame], rivals: &[Vec<Frame>], schedule: Schedule) -> bool {
    let Summary { mean, median, .. } = schedule.summarise(own);
    let mut running =
        rivals.iter().filter(|rival| rival.len() == own.len()).map(|rival| schedule.summarise(rival));
    running.any(|rival| mean > DROP_FACTOR * rival.mean && median > DROP_FACTOR * rival.median)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn one_stall_drops_no_rival() {
        let turn =
            |times: [u64; 4]| times.map(|time| Frame { time: Duration::from_millis(time), result: [0; 2] });
        let schedule = Schedule { warm_up: 0, rounds: 1, frames: 3 };
        let steady = [turn([2; 4]).into()];
        assert!(!is_too_slow(&turn([1, 1, 100, 1]), &steady, schedule));
        assert!(is_too_slow(&turn([7; 4]), &steady, schedule));
    }

    #[test]
    fn a_dropped_rival_neither_drops_another_nor_sets_the_lead() {
        let turn = |time: u64| vec![Frame { time: Duration::from_millis(time), result: [0; 2] }; 2];
        let schedule = Schedule { warm_up: 0, rounds: 2, frames: 1 };
        assert!(is_too_slow(&turn(4), &[turn(1), turn(4)], schedule));
        let running = [turn(1), turn(39)].concat();
        assert!(!is_too_slow(&running, &[running.clone(), turn(4)], schedule));

        let rival_result = |name, frames: &[Frame], was_dropped| RivalResult {
            name,
            summary: schedule.summarise(frames),
            was_dropped,
        };
        let rivals = vec![rival_result("A", &running, false), rival_result("B", &turn(4), true)];
        let [_, lead, _, listed] = Comparison { ours: schedule.summarise(&turn(10)), rivals }.cells();
        assert_eq!([lead, listed], ["**2.0x**", "A 20.0; B 4.00†"]);
    }
}
