//! Runs the race for one case, checks that the contenders agree, and ranks them.

use std::{fmt, time::Duration};

use anyhow::{Context, Result, ensure};

use super::{
    Case, Input, Source,
    budget::{Runner, TRIAL_FRAMES, affordable_factories, race_within_budget},
};
use crate::{Contender, Summary};

/// Starts a contender on a case, or returns `None` if it cannot run that.
type Start = Box<dyn Fn(&Case, &Input) -> Result<Option<Box<dyn Contender>>>>;

/// A named way to find pairs, such as one of Throng's methods. It makes a fresh contender for each case.
pub struct ContenderFactory {
    pub(super) name: String,
    pub(super) start: Start,
}

impl ContenderFactory {
    /// `start` makes the contender, or returns `None` for a case that it cannot run.
    pub fn new(
        name: impl Into<String>,
        start: impl Fn(&Case, &Input) -> Result<Option<Box<dyn Contender>>> + 'static,
    ) -> Self {
        Self { name: name.into(), start: Box::new(start) }
    }
}

impl fmt::Debug for ContenderFactory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

/// The settings that all cases of a benchmark share.
#[derive(Clone, Copy, Debug)]
pub struct Config {
    /// About how long a case may take. The default is 0.4 s plus 25 µs for each box, or a minute for a scene.
    pub budget: Option<Duration>,
    /// How many turns each contender gets, if the budget allows.
    pub rounds: usize,
    /// A case that starts with more pairs is refused.
    pub pair_limit: usize,
}

/// The results of all contenders on one case.
#[derive(Clone, Debug)]
pub struct CaseResult {
    /// The case that was run.
    pub case: Case,
    /// The number of overlapping pairs of boxes in the first frame.
    pub pairs: usize,
    /// The result of each contender, fastest first.
    pub entries: Vec<ContenderResult>,
}

/// The timings of one contender on one case.
#[derive(Clone, Debug, Default)]
pub struct ContenderResult {
    /// The name of the contender's factory.
    pub name: String,
    /// The index of that factory, which gives the contender the same colour in every plot.
    pub index: usize,
    /// The times of the measured frames, round by round. Empty if the contender was too slow to start.
    pub rounds: Vec<Vec<Duration>>,
    /// The statistics of `rounds`.
    pub summary: Summary,
    /// The contender's median divided by the best contender's, over the frames that both ran.
    pub ratio_to_best: Option<f64>,
    /// The contender's peak memory, if it was counted.
    pub peak_bytes: Option<usize>,
    /// Whether the contender was stopped early to keep to the budget.
    pub was_dropped: bool,
}

impl Config {
    /// Races a contender from each of `factories` on `case`, and calls `progress` with the fraction that is
    /// done.
    ///
    /// # Errors
    /// If two contenders disagree on any frame, or one cannot start.
    pub fn run_case(
        &self,
        case: &Case,
        factories: &[ContenderFactory],
        progress: &mut dyn FnMut(f64),
    ) -> Result<CaseResult> {
        self.measure(case, factories, progress).with_context(|| case.to_string())
    }

    fn measure(
        &self,
        case: &Case,
        factories: &[ContenderFactory],
        progress: &mut dyn FnMut(f64),
    ) -> Result<CaseResult> {
        let is_scene = matches!(case.source, Source::Scene(_));
        let default_micros = if is_scene { 60_000_000 } else { 400_000 + 25 * case.count as u64 };
        let budget = self.budget.unwrap_or(Duration::from_micros(default_micros));
        let input = case.input();
        input.check_pair_limit(self.pair_limit)?;
        let dropped_result = |index: usize| ContenderResult {
            name: factories[index].name.clone(),
            index,
            was_dropped: true,
            ..ContenderResult::default()
        };
        let candidates = affordable_factories(case, factories, budget)?;
        let mut runners: Vec<Runner> = Vec::new();
        let mut entries = Vec::new();
        for (index, factory) in factories.iter().enumerate() {
            if candidates.contains(&index) {
                runners.extend(Runner::trial(index, factory, case, &input)?);
            } else {
                entries.push(dropped_result(index));
            }
        }
        race_within_budget(&mut runners, self.rounds, is_scene, budget, progress);

        let median =
            |runner: &Runner, rounds: usize| Summary::of(frame_times(runner, rounds).concat()).median;
        let max_rounds = runners.iter().map(|runner| runner.rounds.len()).fold(0, usize::max);
        let finishers = runners.iter().filter(|runner| runner.rounds.len() == max_rounds);
        let best = finishers
            .min_by(|a, b| median(a, max_rounds).total_cmp(&median(b, max_rounds)))
            .context("no method can run it")?;
        for runner in &runners {
            check_agreement([runner, best], factories)?;
            let count = runner.rounds.len();
            entries.push(ContenderResult {
                rounds: frame_times(runner, count),
                summary: Summary::of(frame_times(runner, count).concat()),
                ratio_to_best: Some(median(runner, count) / median(best, count))
                    .filter(|ratio| ratio.is_finite()),
                peak_bytes: runner.contender.peak_bytes(),
                was_dropped: count < max_rounds,
                ..dropped_result(runner.index)
            });
        }
        let rank = |entry: &ContenderResult| {
            if entry.index == best.index { 0.0 } else { entry.ratio_to_best.unwrap_or(f64::INFINITY) }
        };
        entries.sort_by(|a, b| rank(a).total_cmp(&rank(b)));
        Ok(CaseResult { case: case.clone(), pairs: best.frames[0].result[0] as usize, entries })
    }
}

/// Returns the frame times of a runner's first `rounds` rounds. If `rounds` is zero, the warm frames of its
/// trial stand in as one round.
fn frame_times(runner: &Runner, rounds: usize) -> Vec<Vec<Duration>> {
    match rounds {
        0 => vec![runner.frames[1..TRIAL_FRAMES].iter().map(|frame| frame.time).collect()],
        _ => runner.rounds[..rounds].to_vec(),
    }
}

/// Fails if two runners got different results in any frame that both ran.
fn check_agreement(runners: [&Runner; 2], factories: &[ContenderFactory]) -> Result<()> {
    let [name, other_name] = runners.map(|runner| factories[runner.index].name.as_str());
    for (frame, (own, other)) in runners[0].frames.iter().zip(&runners[1].frames).enumerate() {
        let [pairs, hash] = own.result;
        let [other_pairs, other_hash] = other.result;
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
    use crate::{Frame, bench::budget::MIN_ROUNDS};

    fn gas(count: usize) -> Case {
        Case {
            name: "gas".into(),
            source: Source::Workload(AnyWorkload::named("gas").unwrap()),
            count,
            speed: 1.0,
            size: 1.0,
        }
    }

    /// Makes contenders that sleep for `time(count)` in each frame, and report `result(frame)` pairs.
    fn factory(name: &str, time: fn(u64) -> Duration, result: fn(u64) -> u64) -> ContenderFactory {
        ContenderFactory::new(name, move |case, _| {
            let time = time(case.count as u64);
            let mut frame: u64 = 0;
            assert!(time < Duration::from_secs(5), "a contender that is far too slow was started");
            Ok(Some(Box::new(move || {
                std::thread::sleep(time);
                frame += 1;
                Frame { time, result: [result(frame), 0] }
            })))
        })
    }

    const CONFIG: Config =
        Config { budget: Some(Duration::from_millis(300)), rounds: 4, pair_limit: usize::MAX };

    #[test]
    fn very_slow_contenders_are_dropped_before_they_cost_much() {
        let factories = [
            factory("quadratic", |count| Duration::from_nanos(count * count), |frame| frame),
            ContenderFactory::new("absent", |_, _| Ok(None)),
            factory("quick", |_| Duration::from_micros(10), |frame| frame),
        ];
        let outcome = CONFIG.run_case(&gas(200_000), &factories, &mut |_| {}).unwrap();
        let [quick, quadratic] = &outcome.entries[..] else { panic!("{:?}", outcome.entries) };
        assert_eq!((&*quick.name, quick.was_dropped, quick.summary.median), ("quick", false, 0.01));
        assert!(quick.rounds.len() >= MIN_ROUNDS && quadratic.was_dropped && quadratic.rounds.is_empty());
    }

    #[test]
    fn a_case_that_no_one_can_run_in_time_is_refused() {
        let factories = [factory("quadratic", |count| Duration::from_nanos(count * count), |frame| frame)];
        assert!(
            format!("{:#}", CONFIG.run_case(&gas(1_000_000), &factories, &mut |_| {}).unwrap_err())
                .contains("--budget")
        );
    }

    /// The contenders report made-up times, which grow with each frame. `slow` sleeps less in the trial, so
    /// it seems the faster there, but it reports times five times as long.
    #[test]
    fn a_contender_that_turns_out_slow_is_dropped_and_compared_on_the_frames_it_ran() {
        let slowing = |name: &str, factor: u32| {
            ContenderFactory::new(name, move |_, _| {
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
        let config = Config { budget: Some(Duration::from_secs(1000)), rounds: 8, ..CONFIG };
        let outcome =
            config.run_case(&gas(10), &[slowing("slow", 5), slowing("fast", 1)], &mut |_| {}).unwrap();
        let outcomes = Vec::from_iter(
            outcome.entries.iter().map(|entry| (&*entry.name, entry.rounds.len(), entry.ratio_to_best)),
        );
        assert_eq!(outcomes, [("fast", 8, Some(1.0)), ("slow", MIN_ROUNDS, Some(5.0))]);
    }

    #[test]
    fn one_wrong_frame_is_an_error_that_names_it() {
        let factories = [
            factory("right", |_| Duration::ZERO, |_| 5),
            factory("wrong", |_| Duration::ZERO, |frame| 5 + u64::from(frame == 3)),
        ];
        let message = format!("{:#}", CONFIG.run_case(&gas(10), &factories, &mut |_| {}).unwrap_err());
        assert!(
            message.starts_with("gas, 10 boxes: in frame 2, ") && message.contains("wrong found 6"),
            "{message}"
        );
    }
}
