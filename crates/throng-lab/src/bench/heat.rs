//! One race on one case, and whether all in it agree.

use std::{fmt, time::Duration};

use anyhow::{Context, Result, ensure};

use super::{
    Case, Input, Source,
    turns::{Runner, TRIAL_FRAMES, scout, take_turns},
};
use crate::{Contender, Summary};

/// Starts a contender on a case, or returns `None` if it cannot run that.
type Start = Box<dyn Fn(&Case, &Input) -> Result<Option<Box<dyn Contender>>>>;

/// A method, or a rival.
pub struct Entrant {
    pub(super) name: String,
    pub(super) start: Start,
}

impl Entrant {
    /// `start` returns `None` for a case that it cannot run.
    pub fn new(
        name: impl Into<String>,
        start: impl Fn(&Case, &Input) -> Result<Option<Box<dyn Contender>>> + 'static,
    ) -> Self {
        Self { name: name.into(), start: Box::new(start) }
    }
}

impl fmt::Debug for Entrant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

/// What holds for every heat.
#[derive(Clone, Copy, Debug)]
pub struct Rules {
    /// About how long a heat may take. Unless given, 0.4 s and 25 µs more for each box, or for a scene a minute.
    pub budget: Option<Duration>,
    /// How many turns each contender gets, if the budget allows.
    pub rounds: usize,
    /// A case that starts with more pairs is refused.
    pub pair_limit: usize,
}

/// The outcome of a race.
#[derive(Clone, Debug)]
pub struct Heat {
    /// What it was run on.
    pub case: Case,
    /// Of boxes, in the first frame.
    pub pairs: usize,
    /// The fastest first.
    pub entries: Vec<Entry>,
}

/// How an entrant did.
#[derive(Clone, Debug, Default)]
pub struct Entry {
    /// The entrant's.
    pub name: String,
    /// Its place among the entrants, which gives it one colour in every plot.
    pub number: usize,
    /// The times of the frames that count, round by round. One that was too slow to start has none.
    pub rounds: Vec<Vec<Duration>>,
    /// Of those.
    pub summary: Summary,
    /// Its median over the best one's, on the frames that both ran.
    pub to_best: Option<f64>,
    /// If they were counted.
    pub peak_bytes: Option<usize>,
    /// Whether the budget ended its race early.
    pub was_dropped: bool,
}

impl Rules {
    /// Races `entrants` on `case`, and calls `progress` with the share that is done.
    ///
    /// # Errors
    /// If two contenders disagree on any frame, or one cannot start.
    pub fn heat(&self, case: &Case, entrants: &[Entrant], progress: &mut dyn FnMut(f64)) -> Result<Heat> {
        self.run(case, entrants, progress).with_context(|| case.to_string())
    }

    fn run(&self, case: &Case, entrants: &[Entrant], progress: &mut dyn FnMut(f64)) -> Result<Heat> {
        let is_scene: bool = matches!(case.source, Source::Scene(_));
        let default: u64 = if is_scene { 60_000_000 } else { 400_000 + 25 * case.count as u64 };
        let (budget, input): (Duration, Input) =
            (self.budget.unwrap_or(Duration::from_micros(default)), case.input());
        input.check(self.pair_limit)?;
        let entry = |number: usize| Entry {
            name: entrants[number].name.clone(),
            number,
            was_dropped: true,
            ..Entry::default()
        };
        let (hopefuls, mut runners, mut entries): (Vec<usize>, Vec<Runner>, Vec<Entry>) =
            (scout(case, entrants, budget)?, Vec::new(), Vec::new());
        for (number, entrant) in entrants.iter().enumerate() {
            if hopefuls.contains(&number) {
                runners.extend(Runner::trial(number, entrant, case, &input)?);
            } else {
                entries.push(entry(number));
            }
        }
        take_turns(&mut runners, (self.rounds, is_scene), budget, progress);

        let median =
            |runner: &Runner, rounds: usize| -> f64 { Summary::of(timed(runner, rounds).concat()).median };
        let most: usize = runners.iter().map(|runner| runner.rounds.len()).fold(0, usize::max);
        let finishers = runners.iter().filter(|runner| runner.rounds.len() == most);
        let best: &Runner = finishers
            .min_by(|a, b| median(a, most).total_cmp(&median(b, most)))
            .context("no method can run it")?;
        for runner in &runners {
            check_agreement([runner, best], entrants)?;
            let count: usize = runner.rounds.len();
            entries.push(Entry {
                rounds: timed(runner, count),
                summary: Summary::of(timed(runner, count).concat()),
                to_best: Some(median(runner, count) / median(best, count)).filter(|ratio| ratio.is_finite()),
                peak_bytes: runner.contender.peak_bytes(),
                was_dropped: count < most,
                ..entry(runner.number)
            });
        }
        let rank = |entry: &Entry| -> f64 {
            if entry.number == best.number { 0.0 } else { entry.to_best.unwrap_or(f64::INFINITY) }
        };
        entries.sort_by(|a, b| rank(a).total_cmp(&rank(b)));
        Ok(Heat { case: case.clone(), pairs: best.frames[0].result[0] as usize, entries })
    }
}

/// A runner's first `rounds` rounds, or if that is none, its trial as one.
fn timed(runner: &Runner, rounds: usize) -> Vec<Vec<Duration>> {
    match rounds {
        0 => vec![runner.frames[1..TRIAL_FRAMES].iter().map(|frame| frame.time).collect()],
        _ => runner.rounds[..rounds].to_vec(),
    }
}

fn check_agreement(runners: [&Runner; 2], entrants: &[Entrant]) -> Result<()> {
    let [name, other_name]: [&str; 2] = runners.map(|runner| entrants[runner.number].name.as_str());
    for (frame, (own, other)) in runners[0].frames.iter().zip(&runners[1].frames).enumerate() {
        let [[pairs, hash], [other_pairs, other_hash]] = [own.result, other.result];
        ensure!(
            own.result == other.result,
            "in frame {frame}, {name} found {pairs} pairs with hash {hash:016x}, but {other_name} found {other_pairs} with hash {other_hash:016x}"
        );
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use throng_scenes::AnyWorkload;

    use super::*;
    use crate::{Frame, bench::turns::FEWEST_ROUNDS};

    fn gas(count: usize) -> Case {
        Case {
            name: "gas".into(),
            source: Source::Workload(AnyWorkload::named("gas").unwrap()),
            count,
            speed: 1.0,
            size: 1.0,
        }
    }

    /// Sleeps for `time` of the case's count, and finds `result` of the frame's number.
    fn entrant(name: &str, time: fn(u64) -> Duration, result: fn(u64) -> u64) -> Entrant {
        Entrant::new(name, move |case, _| {
            let (time, mut frame): (Duration, u64) = (time(case.count as u64), 0);
            assert!(time < Duration::from_secs(5), "a hopeless contender was started");
            Ok(Some(Box::new(move || {
                std::thread::sleep(time);
                frame += 1;
                Frame { time, result: [result(frame), 0] }
            })))
        })
    }

    const RULES: Rules =
        Rules { budget: Some(Duration::from_millis(300)), rounds: 4, pair_limit: usize::MAX };

    #[test]
    fn the_hopeless_are_dropped_before_they_cost_much() {
        let entrants = [
            entrant("quadratic", |count| Duration::from_nanos(count * count), |frame| frame),
            Entrant::new("absent", |_, _| Ok(None)),
            entrant("quick", |_| Duration::from_micros(10), |frame| frame),
        ];
        let heat: Heat = RULES.heat(&gas(200_000), &entrants, &mut |_| {}).unwrap();
        let [quick, quadratic] = &heat.entries[..] else { panic!("{:?}", heat.entries) };
        assert_eq!((&*quick.name, quick.was_dropped, quick.summary.median), ("quick", false, 0.01));
        assert!(quick.rounds.len() >= FEWEST_ROUNDS && quadratic.was_dropped && quadratic.rounds.is_empty());
    }

    #[test]
    fn a_case_that_no_one_can_run_in_time_is_refused() {
        let entrants = [entrant("quadratic", |count| Duration::from_nanos(count * count), |frame| frame)];
        assert!(
            format!("{:#}", RULES.heat(&gas(1_000_000), &entrants, &mut |_| {}).unwrap_err())
                .contains("--budget")
        );
    }

    /// The times here are claimed, not spent: both get slower, and the one that starts faster ends far slower.
    #[test]
    fn the_dropped_are_those_that_turn_out_slow_and_are_judged_on_the_frames_they_ran() {
        let slowing = |name: &str, factor: u32| {
            Entrant::new(name, move |_, _| {
                let mut frame: u32 = 0;
                Ok(Some(Box::new(move || {
                    frame += 1;
                    std::thread::sleep(Duration::from_micros(if frame <= 3 {
                        20_000 + 1000 / u64::from(factor)
                    } else {
                        0
                    }));
                    Frame { time: Duration::from_secs(1) * frame * factor, result: [0; 2] }
                })))
            })
        };
        let rules = Rules { budget: Some(Duration::from_secs(1000)), rounds: 8, ..RULES };
        let heat: Heat =
            rules.heat(&gas(10), &[slowing("slow", 5), slowing("fast", 1)], &mut |_| {}).unwrap();
        let outcomes = Vec::from_iter(
            heat.entries.iter().map(|entry| (&*entry.name, entry.rounds.len(), entry.to_best)),
        );
        assert_eq!(outcomes, [("fast", 8, Some(1.0)), ("slow", FEWEST_ROUNDS, Some(5.0))]);
    }

    #[test]
    fn one_wrong_frame_is_an_error_that_names_it() {
        let entrants = [
            entrant("right", |_| Duration::ZERO, |_| 5),
            entrant("wrong", |_| Duration::ZERO, |frame| 5 + u64::from(frame == 3)),
        ];
        let message: String = format!("{:#}", RULES.heat(&gas(10), &entrants, &mut |_| {}).unwrap_err());
        assert!(
            message.starts_with("gas, 10 boxes: in frame 2, ") && message.contains("wrong found 6"),
            "{message}"
        );
    }
}
