//! One race, fitted to a time budget: who runs, for how long, and whether all agree.

use std::{
    fmt,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};

use super::{Case, Input};
use crate::{Contender, Frame, Schedule, Summary, race};

/// A first, cold frame, and then those that tell what a frame costs.
const TRIAL_FRAMES: usize = 3;

/// Up to this count a trial is quick whatever the method. Larger cases are worked up to.
const SAFE_COUNT: usize = 4000;

/// The length of a turn is chosen as if no one were more than this many times slower than the fastest.
const OUTCLASSED: u32 = 30;

/// However tight the budget, those within this factor of the fastest run this many rounds.
const CLOSE: u32 = 2;
const FEWEST_ROUNDS: usize = 3;

const FRAMES_PER_TURN: [usize; 2] = [3, 200];

/// Starts a contender on a case, or returns `None` if it cannot run that.
type Start = Box<dyn Fn(&Case, &Input) -> Result<Option<Box<dyn Contender>>>>;

/// A method, or a rival.
pub struct Entrant {
    name: String,
    start: Start,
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
    /// About how long a heat may take. Unless given, 0.4 s and 25 µs more for each box.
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
    /// If they were counted.
    pub peak_bytes: Option<usize>,
    /// Whether the budget ended its race early.
    pub was_dropped: bool,
}

/// A contender that has had its trial.
struct Runner {
    number: usize,
    contender: Box<dyn Contender>,
    /// The wall time of a frame, with the moving of boxes and the checking of pairs.
    pace: Duration,
    frames: Vec<Frame>,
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
        let budget: Duration = self.budget.unwrap_or(Duration::from_micros(400_000 + 25 * case.count as u64));
        let input: Input = case.input();
        input.check(self.pair_limit)?;
        let mut entries: Vec<Entry> = Vec::new();
        let entry = |number: usize| Entry {
            name: entrants[number].name.clone(),
            number,
            was_dropped: true,
            ..Entry::default()
        };
        let (mut runners, hopefuls): (Vec<Runner>, Vec<usize>) = (Vec::new(), scout(case, entrants, budget)?);
        for (number, entrant) in entrants.iter().enumerate() {
            if hopefuls.contains(&number) {
                runners.extend(trial(number, entrant, case, &input)?);
            } else {
                entries.push(entry(number));
            }
        }
        runners.sort_by_key(|runner| runner.pace);
        let turns: Vec<Vec<Vec<Duration>>> = self.take_turns(&mut runners, budget, progress);
        let most_rounds: usize = turns.iter().map(Vec::len).fold(0, usize::max);
        let reference: &Runner =
            runners.iter().max_by_key(|runner| runner.frames.len()).context("no method can run it")?;
        for (runner, rounds) in runners.iter().zip(turns) {
            for (frame, (own, other)) in runner.frames.iter().zip(&reference.frames).enumerate() {
                let (names, [own, other]) = (
                    [runner, reference].map(|runner| &entrants[runner.number].name),
                    [own.result, other.result],
                );
                ensure!(
                    own == other,
                    "in frame {frame}, {} found {} pairs with hash {:016x}, but {} found {} with hash {:016x}",
                    names[0],
                    own[0],
                    own[1],
                    names[1],
                    other[0],
                    other[1]
                );
            }
            entries.push(Entry {
                summary: Summary::of(rounds.iter().flatten().copied()),
                was_dropped: rounds.len() < most_rounds,
                rounds,
                peak_bytes: runner.contender.peak_bytes(),
                ..entry(runner.number)
            });
        }
        entries.sort_by(|a, b| {
            (a.rounds.is_empty().cmp(&b.rounds.is_empty()))
                .then(a.summary.median.total_cmp(&b.summary.median))
        });
        Ok(Heat { case: case.clone(), pairs: reference.frames[0].result[0] as usize, entries })
    }

    /// Returns the times of each of `runners`, who are in order of pace, round by round.
    fn take_turns(
        &self,
        runners: &mut [Runner],
        budget: Duration,
        progress: &mut dyn FnMut(f64),
    ) -> Vec<Vec<Vec<Duration>>> {
        let paces: Vec<Duration> = runners.iter().map(|runner| runner.pace).collect();
        let Some(&best) = paces.first() else { return Vec::new() };
        let frame: Duration = paces.iter().map(|&pace| pace.min(OUTCLASSED * best)).sum();
        // The warm-up is as long as a round, and a tenth is kept in hand.
        let affordable: f64 = 0.9 * budget.div_duration_f64(frame) / (self.rounds + 1) as f64;
        let frames: usize =
            (affordable as usize).saturating_sub(1).clamp(FRAMES_PER_TURN[0], FRAMES_PER_TURN[1]);
        let schedule = Schedule { warm_up: frames, rounds: self.rounds, frames };
        // How many of the fastest can run some more rounds in some time.
        let fitting = |rounds: usize, time: Duration| -> usize {
            let turn = |pace: &Duration| -> f64 { pace.as_secs_f64() * (frames + 1) as f64 };
            (0..=paces.len())
                .rfind(|&count| {
                    paces[..count].iter().map(turn).sum::<f64>() * rounds as f64 <= time.as_secs_f64()
                })
                .unwrap_or(0)
        };
        let close: usize = paces.partition_point(|&pace| pace <= CLOSE * best);
        let (starters, start): (usize, Instant) = (fitting(4, budget).max(close), Instant::now());
        let mut contenders: Vec<&mut dyn Contender> =
            runners[..starters].iter_mut().map(|runner| &mut *runner.contender as _).collect();
        let mut staying: usize = starters;
        let raced: Vec<Vec<Frame>> = race(&mut contenders, schedule, |index, frames| {
            if index == 0 {
                let (done, left): (usize, Duration) =
                    (schedule.turns(&frames[0]).count(), budget.saturating_sub(start.elapsed()));
                let spared: usize = if done < FEWEST_ROUNDS || !left.is_zero() { close } else { 0 };
                staying = staying.min(fitting(self.rounds - done, left).max(spared));
                progress(done as f64 / self.rounds as f64);
            }
            index < staying
        });
        let times = |frames: &[Frame]| -> Vec<Duration> { frames.iter().map(|frame| frame.time).collect() };
        let mut turns: Vec<Vec<Vec<Duration>>> =
            runners.iter().map(|runner| vec![times(&runner.frames[1..])]).collect();
        for ((runner, turns), frames) in runners.iter_mut().zip(&mut turns).zip(raced) {
            *turns = schedule.turns(&frames).map(times).collect();
            runner.frames.extend(frames);
        }
        turns
    }
}

fn trial(number: usize, entrant: &Entrant, case: &Case, input: &Input) -> Result<Option<Runner>> {
    let Some(mut contender) = (entrant.start)(case, input).with_context(|| entrant.name.clone())? else {
        return Ok(None);
    };
    let (mut frames, mut pace): (Vec<Frame>, Duration) = (contender.run(1), Duration::MAX);
    for _ in 1..TRIAL_FRAMES {
        let start = Instant::now();
        frames.extend(contender.run(1));
        pace = pace.min(start.elapsed());
    }
    Ok(Some(Runner { number, contender, pace, frames }))
}

/// The entrants whose trial will fit the budget. A frame cannot be cut short, so this finds out on a
/// quarter of the boxes, having found out the same about those.
fn scout(case: &Case, entrants: &[Entrant], budget: Duration) -> Result<Vec<usize>> {
    let counts: Vec<usize> =
        std::iter::successors(Some(case.count), |&count| (count > SAFE_COUNT).then_some(count / 4)).collect();
    // Each hopeful, with its pace at the last count.
    let mut hopefuls: Vec<(usize, Option<f64>)> = (0..entrants.len()).map(|number| (number, None)).collect();
    for (steps_to_go, &count) in counts.iter().enumerate().skip(1).rev() {
        let smaller = Case { count, ..case.clone() };
        let (input, mut forecasts): (Input, Vec<f64>) = (smaller.input(), Vec::new());
        for (number, last) in &mut hopefuls {
            let pace: f64 = trial(*number, &entrants[*number], &smaller, &input)?
                .map_or(0.0, |runner| runner.pace.as_secs_f64());
            // Four times the boxes take between 4 and 16 times as long.
            let growth: f64 = last
                .replace(pace)
                .filter(|&last| last > 0.0)
                .map_or(4.0, |last| (pace / last).clamp(4.0, 16.0));
            forecasts.push(pace * growth * f64::from(1 << (2 * (steps_to_go - 1))));
        }
        let best: f64 =
            forecasts.iter().copied().filter(|&pace| pace > 0.0).min_by(f64::total_cmp).unwrap_or(0.0);
        let fits = |pace: f64| {
            pace <= f64::from(CLOSE) * best || pace * (4 * TRIAL_FRAMES) as f64 <= budget.as_secs_f64()
        };
        let mut forecasts = forecasts.into_iter();
        hopefuls.retain(|_| forecasts.next().is_some_and(fits));
    }
    Ok(hopefuls.into_iter().map(|hopeful| hopeful.0).collect())
}

#[cfg(test)]
mod tests {
    use throng_scenes::AnyWorkload;

    use super::*;
    use crate::bench::Source;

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
