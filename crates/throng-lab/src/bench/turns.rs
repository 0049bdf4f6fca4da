//! Fitting a race to a time budget: who starts, how long a turn is, and who is dropped.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::{Case, Entrant, Input};
use crate::{Contender, Frame, Schedule, race, text::figure};

/// A first, cold frame, and then those that tell what a frame costs.
pub(super) const TRIAL_FRAMES: usize = 3;

/// Up to this count a trial is quick whatever the method. Larger cases are worked up to.
const SAFE_COUNT: usize = 4000;

/// The length of a turn is chosen as if no one were more than this many times slower than the fastest.
const OUTCLASSED: f64 = 30.0;

/// Those within this factor of the fastest start whatever the budget, and are the last to stop.
const CLOSE: f64 = 2.0;

/// Unless a frame would take longer than this, in seconds.
const PATIENCE: f64 = 3.0;

/// Whoever starts runs this many rounds, which is enough to test.
pub(super) const FEWEST_ROUNDS: usize = 3;

const FRAMES_PER_TURN: [usize; 2] = [3, 200];

/// A scene changes as it runs, so its turns have one length whatever the budget.
const STEPS_PER_TURN: usize = 30;

/// A contender that has had its trial.
pub(super) struct Runner {
    /// The entrant's.
    pub number: usize,
    pub contender: Box<dyn Contender>,
    /// All that it has run, its trial first.
    pub frames: Vec<Frame>,
    /// The times that count, round by round. It has none if it did not start.
    pub rounds: Vec<Vec<Duration>>,
    /// The wall time of a frame, in seconds.
    pace: f64,
    /// The part of that which is not timed: moving the boxes and checking the pairs.
    overhead: f64,
}

impl Runner {
    pub fn trial(number: usize, entrant: &Entrant, case: &Case, input: &Input) -> Result<Option<Self>> {
        let Some(mut contender) = (entrant.start)(case, input).with_context(|| entrant.name.clone())? else {
            return Ok(None);
        };
        let (mut frames, mut paces): (Vec<Frame>, Vec<[f64; 2]>) = (contender.run(1), Vec::new());
        for _ in 1..TRIAL_FRAMES {
            let (start, frame): (Instant, Frame) = (Instant::now(), contender.run(1)[0]);
            paces.push(
                [start.elapsed(), start.elapsed().saturating_sub(frame.time)].map(|time| time.as_secs_f64()),
            );
            frames.push(frame);
        }
        let [pace, overhead]: [f64; 2] =
            paces.into_iter().min_by(|a, b| a[0].total_cmp(&b[0])).unwrap_or_default();
        Ok(Some(Self { number, contender, frames, rounds: Vec::new(), pace, overhead }))
    }
}

/// The entrants whose trial will fit the budget. A frame cannot be cut short, so this finds out on a
/// quarter of the boxes, having found out the same about those.
pub(super) fn scout(case: &Case, entrants: &[Entrant], budget: Duration) -> Result<Vec<usize>> {
    let counts: Vec<usize> =
        std::iter::successors(Some(case.count), |&count| (count > SAFE_COUNT).then_some(count / 4)).collect();
    // Each hopeful, with its pace at the last count.
    let mut hopefuls: Vec<(usize, f64)> = (0..entrants.len()).map(|number| (number, 0.0)).collect();
    for (steps_to_go, &count) in counts.iter().enumerate().skip(1).rev() {
        let smaller = Case { count, ..case.clone() };
        let (input, mut forecasts): (Input, Vec<f64>) = (smaller.input(), Vec::new());
        for (number, last) in &mut hopefuls {
            let pace: f64 = Runner::trial(*number, &entrants[*number], &smaller, &input)?
                .map_or(0.0, |runner| runner.pace);
            // Four times the boxes take between 4 and 16 times as long.
            let growth: f64 = if *last > 0.0 { (pace / *last).clamp(4.0, 16.0) } else { 4.0 };
            forecasts.push(pace * growth * f64::from(1 << (2 * (steps_to_go - 1))));
            *last = pace;
        }
        let best: f64 =
            forecasts.iter().copied().filter(|&pace| pace > 0.0).min_by(f64::total_cmp).unwrap_or(0.0);
        let fits = |pace: f64| {
            (pace <= CLOSE * best && best <= PATIENCE)
                || pace * (4 * TRIAL_FRAMES) as f64 <= budget.as_secs_f64()
        };
        ensure!(
            fits(best),
            "the fastest method would take {} s a frame or more; --budget allows for that",
            figure(best)
        );
        let mut forecasts = forecasts.into_iter();
        hopefuls.retain(|_| forecasts.next().is_some_and(fits));
    }
    Ok(hopefuls.into_iter().map(|hopeful| hopeful.0).collect())
}

/// Races those of `runners` that the budget has room for.
pub(super) fn take_turns(
    runners: &mut [Runner],
    (rounds, is_scene): (usize, bool),
    budget: Duration,
    progress: &mut dyn FnMut(f64),
) {
    runners.sort_by(|a, b| a.pace.total_cmp(&b.pace));
    let mut paces: Vec<f64> = runners.iter().map(|runner| runner.pace).collect();
    let frame: f64 = paces.iter().map(|&pace| pace.clamp(0.0, OUTCLASSED * paces[0])).sum();
    // The warm-up is as long as a round, and frames are often slower than in the trial.
    let affordable: f64 = 0.7 * budget.as_secs_f64() / frame / (rounds + 1) as f64;
    let frames: usize = if is_scene {
        STEPS_PER_TURN
    } else {
        (affordable as usize).saturating_sub(1).clamp(FRAMES_PER_TURN[0], FRAMES_PER_TURN[1])
    };
    let schedule = Schedule { warm_up: frames, rounds, frames };
    // The rounds that all starters run may take about two thirds of the budget.
    let slowest: f64 =
        slowest_that_fits(&paces, (rounds.min(FEWEST_ROUNDS) + 1) * (frames + 1) * 3 / 2, budget);
    paces.retain(|&pace| pace <= slowest);

    let starters: &mut [Runner] = &mut runners[..paces.len()];
    let overheads: Vec<f64> = starters.iter().map(|runner| runner.overhead).collect();
    let mut contenders: Vec<&mut dyn Contender> =
        starters.iter_mut().map(|runner| &mut *runner.contender as _).collect();
    let (start, mut judged, mut slowest): (Instant, usize, f64) = (Instant::now(), 0, f64::INFINITY);
    let raced: Vec<Vec<Frame>> = race(&mut contenders, schedule, |index, all| {
        let done: usize = schedule.turns(&all[index]).count();
        if std::mem::replace(&mut judged, done) != done {
            progress(done as f64 / rounds as f64);
            for ((pace, own), overhead) in paces.iter_mut().zip(all).zip(&overheads) {
                let is_running: bool = own.len() == all[index].len();
                let mean: f64 =
                    own.iter().map(|frame| frame.time.as_secs_f64()).sum::<f64>() / own.len() as f64;
                *pace = if is_running { overhead + mean } else { f64::INFINITY };
            }
            let left: Duration = budget.saturating_sub(start.elapsed());
            slowest = if left.is_zero() {
                -1.0
            } else {
                slowest_that_fits(&paces, (rounds - done) * (frames + 1), left)
            };
        }
        done < FEWEST_ROUNDS || paces[index] <= slowest
    });
    for (runner, frames) in starters.iter_mut().zip(raced) {
        runner.rounds =
            schedule.turns(&frames).map(|turn| turn.iter().map(|frame| frame.time).collect()).collect();
        runner.frames.extend(frames);
    }
}

/// The slowest pace such that all up to it can run `frames` frames in `time`, or are close to the fastest.
fn slowest_that_fits(paces: &[f64], frames: usize, time: Duration) -> f64 {
    let cost =
        |slowest: f64| -> f64 { paces.iter().filter(|&&pace| pace <= slowest).sum::<f64>() * frames as f64 };
    let best: f64 = paces.iter().copied().min_by(f64::total_cmp).unwrap_or(0.0);
    paces
        .iter()
        .copied()
        .filter(|&pace| pace <= CLOSE * best || cost(pace) <= time.as_secs_f64())
        .max_by(f64::total_cmp)
        .unwrap_or(0.0)
}
