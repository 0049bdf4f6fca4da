//! Fits a race to a time budget: decides which contenders start, how long a turn is, and which are dropped.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::{Case, ContenderFactory, Input};
use crate::{Contender, Frame, Schedule, race, text::figure};

/// The length of a trial run: one cold frame, and then the frames that estimate the cost of a frame.
pub(super) const TRIAL_FRAMES: usize = 3;

/// Up to this count a trial is quick with any method. A larger case is first tried at smaller counts.
const SAFE_COUNT: usize = 4000;

/// When the length of a turn is chosen, no contender counts as more than this many times slower than the
/// fastest.
const MAX_SLOWDOWN: f64 = 30.0;

/// Contenders within this factor of the fastest start even if the budget is too small, and are the last to be
/// dropped.
const CLOSE_FACTOR: f64 = 2.0;

/// If even the fastest contender is forecast to take more seconds than this for a frame, the budget must
/// allow for its trial.
const MAX_FRAME_SECONDS: f64 = 3.0;

/// Every contender that starts runs at least this many rounds, which is enough for a t-test.
pub(super) const MIN_ROUNDS: usize = 3;

/// The fewest and the most measured frames in a turn on a workload.
const FRAMES_PER_TURN: [usize; 2] = [3, 200];

/// A scene changes as it runs, so its turns have one length whatever the budget.
const STEPS_PER_TURN: usize = 30;

/// A contender that has run its trial, and its timings so far.
pub(super) struct Runner {
    /// The index of the contender's factory.
    pub index: usize,
    pub contender: Box<dyn Contender>,
    /// Every frame that the contender has run, starting with the trial.
    pub frames: Vec<Frame>,
    /// The measured times, round by round. Empty if the contender did not start the race.
    pub rounds: Vec<Vec<Duration>>,
    /// The wall time of the trial's fastest warm frame, in seconds.
    frame_cost: f64,
    /// The part of `frame_cost` that is not timed: moving the boxes and checking the pairs.
    overhead: f64,
}

impl Runner {
    /// Starts a contender and runs its trial. Returns `None` if the contender cannot run this case.
    pub fn trial(
        index: usize,
        factory: &ContenderFactory,
        case: &Case,
        input: &Input,
    ) -> Result<Option<Self>> {
        let Some(mut contender) = (factory.start)(case, input).with_context(|| factory.name.clone())? else {
            return Ok(None);
        };
        let mut frames = contender.run(1);
        let mut frame_costs: Vec<[f64; 2]> = Vec::new();
        for _ in 1..TRIAL_FRAMES {
            let start = Instant::now();
            let frame = contender.run(1)[0];
            frame_costs.push(
                [start.elapsed(), start.elapsed().saturating_sub(frame.time)].map(|time| time.as_secs_f64()),
            );
            frames.push(frame);
        }
        let [frame_cost, overhead] =
            frame_costs.into_iter().min_by(|a, b| a[0].total_cmp(&b[0])).unwrap_or_default();
        Ok(Some(Self { index, contender, frames, rounds: Vec::new(), frame_cost, overhead }))
    }
}

/// Returns the indexes of the factories whose trial on `case` is forecast to fit the budget.
///
/// A frame cannot be interrupted, so a slow contender must be ruled out before it runs. Each is tried at a
/// small count, and then at four times that count, and so on up to a quarter of the case's count. After each
/// trial, those whose forecast for the full count is too slow are dropped.
pub(super) fn affordable_factories(
    case: &Case,
    factories: &[ContenderFactory],
    budget: Duration,
) -> Result<Vec<usize>> {
    let counts: Vec<usize> =
        std::iter::successors(Some(case.count), |&count| (count > SAFE_COUNT).then_some(count / 4)).collect();
    // The index of each remaining factory, with its frame cost at the previous count.
    let mut candidates: Vec<(usize, f64)> = (0..factories.len()).map(|index| (index, 0.0)).collect();
    for (steps_to_go, &count) in counts.iter().enumerate().skip(1).rev() {
        let smaller = Case { count, ..case.clone() };
        let input = smaller.input();
        let mut forecasts = Vec::new();
        for (index, last_cost) in &mut candidates {
            let frame_cost = Runner::trial(*index, &factories[*index], &smaller, &input)?
                .map_or(0.0, |runner| runner.frame_cost);
            // Four times the boxes take between 4 (linear) and 16 (quadratic) times as long. The next step is
            // forecast at the measured growth, and any further steps as linear.
            let growth = if *last_cost > 0.0 { (frame_cost / *last_cost).clamp(4.0, 16.0) } else { 4.0 };
            forecasts.push(frame_cost * growth * f64::from(1 << (2 * (steps_to_go - 1))));
            *last_cost = frame_cost;
        }
        let best = forecasts
            .iter()
            .copied()
            .filter(|&frame_cost| frame_cost > 0.0)
            .min_by(f64::total_cmp)
            .unwrap_or(0.0);
        let fits = |frame_cost: f64| {
            (frame_cost <= CLOSE_FACTOR * best && best <= MAX_FRAME_SECONDS)
                || frame_cost * (4 * TRIAL_FRAMES) as f64 <= budget.as_secs_f64()
        };
        ensure!(
            fits(best),
            "the fastest method would take {} s a frame or more; --budget allows for that",
            figure(best)
        );
        let mut forecasts = forecasts.into_iter();
        candidates.retain(|_| forecasts.next().is_some_and(fits));
    }
    Ok(candidates.into_iter().map(|candidate| candidate.0).collect())
}

/// Races as many of `runners` as the budget allows, and stores their frames and rounds in them.
pub(super) fn race_within_budget(
    runners: &mut [Runner],
    rounds: usize,
    is_scene: bool,
    budget: Duration,
    progress: &mut dyn FnMut(f64),
) {
    runners.sort_by(|a, b| a.frame_cost.total_cmp(&b.frame_cost));
    let mut frame_costs: Vec<f64> = runners.iter().map(|runner| runner.frame_cost).collect();
    let combined_cost: f64 =
        frame_costs.iter().map(|&frame_cost| frame_cost.clamp(0.0, MAX_SLOWDOWN * frame_costs[0])).sum();
    // The warm-up counts as one more round. Only 70% of the budget is planned for, because frames are often
    // slower than in the trial.
    let affordable = 0.7 * budget.as_secs_f64() / combined_cost / (rounds + 1) as f64;
    let frames = if is_scene {
        STEPS_PER_TURN
    } else {
        (affordable as usize).saturating_sub(1).clamp(FRAMES_PER_TURN[0], FRAMES_PER_TURN[1])
    };
    let schedule = Schedule { warm_up: frames, rounds, frames };
    // The warm-up and the rounds that every starter must run may take about two thirds of the budget.
    let max_cost =
        max_affordable_cost(&frame_costs, (rounds.min(MIN_ROUNDS) + 1) * (frames + 1) * 3 / 2, budget);
    frame_costs.retain(|&frame_cost| frame_cost <= max_cost);

    let starters = &mut runners[..frame_costs.len()];
    let overheads: Vec<f64> = starters.iter().map(|runner| runner.overhead).collect();
    let mut contenders: Vec<&mut dyn Contender> =
        starters.iter_mut().map(|runner| &mut *runner.contender as _).collect();
    let start = Instant::now();
    let mut rounds_seen: usize = 0;
    let mut max_cost = f64::INFINITY;
    let raced = race(&mut contenders, schedule, |starter, all| {
        let done = schedule.turns(&all[starter]).count();
        // Once a round, update the costs and work out which contenders can finish in the time that is left.
        if std::mem::replace(&mut rounds_seen, done) != done {
            progress(done as f64 / rounds as f64);
            for ((frame_cost, own), overhead) in frame_costs.iter_mut().zip(all).zip(&overheads) {
                let is_running = own.len() == all[starter].len();
                let mean = own.iter().map(|frame| frame.time.as_secs_f64()).sum::<f64>() / own.len() as f64;
                *frame_cost = if is_running { overhead + mean } else { f64::INFINITY };
            }
            let left = budget.saturating_sub(start.elapsed());
            max_cost = if left.is_zero() {
                -1.0
            } else {
                max_affordable_cost(&frame_costs, (rounds - done) * (frames + 1), left)
            };
        }
        done < MIN_ROUNDS || frame_costs[starter] <= max_cost
    });
    for (runner, frames) in starters.iter_mut().zip(raced) {
        runner.rounds =
            schedule.turns(&frames).map(|turn| turn.iter().map(|frame| frame.time).collect()).collect();
        runner.frames.extend(frames);
    }
}

/// Returns the highest cost of a frame that is admitted. A cost is admitted if it is close to the lowest, or
/// if all contenders up to that cost can together run `frames` frames in `time`.
fn max_affordable_cost(frame_costs: &[f64], frames: usize, time: Duration) -> f64 {
    let total_time = |max_cost: f64| {
        frame_costs.iter().filter(|&&frame_cost| frame_cost <= max_cost).sum::<f64>() * frames as f64
    };
    let best = frame_costs.iter().copied().min_by(f64::total_cmp).unwrap_or(0.0);
    frame_costs
        .iter()
        .copied()
        .filter(|&frame_cost| {
            frame_cost <= CLOSE_FACTOR * best || total_time(frame_cost) <= time.as_secs_f64()
        })
        .max_by(f64::total_cmp)
        .unwrap_or(0.0)
}
