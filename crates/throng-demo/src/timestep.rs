//! The fixed-timestep loop, which decides how many steps each frame takes. All times are in seconds.

use throng_exec::{greater, lesser};

/// The time that a frame may always spend on steps. It may spend more if the rest of the frame took longer
/// than this.
const MIN_STEP_BUDGET: f32 = 0.010;

/// Any more time than this between two frames is dropped, as when a browser tab was hidden.
const MAX_FRAME_TIME: f32 = 0.2;

/// A step that takes longer than this makes the controls hard to use.
const SLOW_STEP: f32 = 0.1;

/// The time constant of the average in [`FixedTimestep::speed`].
const SPEED_TIME_CONSTANT: f32 = 1.0;

/// An accumulator of real time, which is spent in steps of a fixed length. When steps cannot keep up, the
/// excess time is dropped, so the scene slows down instead of falling ever further behind.
#[derive(Debug, Default)]
pub struct FixedTimestep {
    /// Real time that has passed but has not been simulated.
    accumulator: f32,
    /// The time that the last frame spent on steps.
    spent: f32,
    /// The time that the last step took.
    step_cost: f32,
    /// The time since the last step ended.
    since_last_step: f32,
    /// An exponentially decaying sum of the time that was dropped.
    dropped: f32,
    /// A sum of the time that passed, which decays in the same way.
    passed: f32,
}

impl FixedTimestep {
    /// Takes the steps that are due in a frame that comes `elapsed` after the last. `step` takes one step and
    /// returns how long it took. While `user_is_busy`, steps that take longer than [`SLOW_STEP`] get only
    /// half the time, and the controls get the rest.
    pub fn frame<E>(
        &mut self,
        elapsed: f32,
        time_step: f32,
        user_is_busy: bool,
        mut step: impl FnMut() -> Result<f32, E>,
    ) -> Result<(), E> {
        let other_work = greater(elapsed - std::mem::take(&mut self.spent), 0.0);
        let budget = other_work.clamp(MIN_STEP_BUDGET, MAX_FRAME_TIME / 2.0);
        let due = self.accumulator + lesser(elapsed, MAX_FRAME_TIME);
        self.accumulator = due;
        self.since_last_step += other_work;
        let mut may_step =
            !(user_is_busy && self.step_cost > SLOW_STEP && self.since_last_step < self.step_cost);
        while may_step && self.accumulator >= time_step {
            // A coarse clock can read zero.
            self.step_cost = greater(step()?, 1e-5);
            self.accumulator -= time_step;
            self.spent += self.step_cost;
            self.since_last_step = 0.0;
            may_step = self.spent + self.step_cost <= budget && time_step > 0.0;
        }
        let stepped = due - self.accumulator;
        let dropped = greater(self.accumulator - time_step, 0.0);
        self.accumulator -= dropped;

        // Slow steps can stretch a frame beyond `MAX_FRAME_TIME`. That time never reached the accumulator,
        // but it slowed the scene, so it counts as dropped.
        let overrun =
            if stepped > 0.0 { greater(elapsed - greater(MAX_FRAME_TIME, other_work), 0.0) } else { 0.0 };
        let decay = SPEED_TIME_CONSTANT / (SPEED_TIME_CONSTANT + elapsed);
        self.dropped = self.dropped * decay + dropped + overrun;
        self.passed = self.passed * decay + lesser(elapsed, MAX_FRAME_TIME) + overrun;
        Ok(())
    }

    /// The interpolation factor for drawing: the fraction of a step by which the picture should trail the
    /// last step, so that motion looks even.
    pub fn lag(&self, time_step: f32) -> f32 {
        if time_step > 0.0 { (1.0 - self.accumulator / time_step).clamp(0.0, 1.0) } else { 0.0 }
    }

    /// How long the last frame's steps took.
    pub fn spent(&self) -> f32 {
        self.spent
    }

    /// The recent ratio of simulated time to real time.
    pub fn speed(&self) -> f32 {
        if self.passed > 0.0 { 1.0 - self.dropped / self.passed } else { 1.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const STEP: f32 = 1.0 / 60.0;

    /// Runs for 10 s on a display that refreshes `rate` times a second. Returns each frame's length and the
    /// simulated time that it showed.
    fn run(clock: &mut FixedTimestep, rate: f32, step_cost: f32, user_is_busy: bool) -> Vec<(f32, f32)> {
        let mut frames: Vec<(f32, f32)> = Vec::new();
        let mut steps: f32 = 0.0;
        let mut elapsed = 1.0 / rate;
        while frames.iter().map(|frame| frame.0).sum::<f32>() < 10.0 {
            let before = steps;
            let step = || {
                steps += 1.0;
                Ok::<f32, ()>(step_cost)
            };
            clock.frame(elapsed, STEP, user_is_busy, step).unwrap();
            frames.push((elapsed, (steps - clock.lag(STEP)) * STEP));
            elapsed = ((steps - before) * step_cost * rate + 0.01).ceil() / rate;
        }
        frames
    }

    #[test]
    fn quick_steps_show_real_time_evenly_on_any_display() {
        for rate in [24.0, 50.0, 60.0, 144.0] {
            let mut clock = FixedTimestep::default();
            for pair in run(&mut clock, rate, 0.001, false).windows(2) {
                assert!((pair[1].1 - pair[0].1 - 1.0 / rate).abs() < 1e-4, "{rate}: {pair:?}");
            }
            assert_eq!(clock.speed(), 1.0);
        }
    }

    #[test]
    fn slow_steps_slow_the_scene_and_do_not_pile_up() {
        for (step_cost, frame) in [(0.03, 2.0 * STEP), (0.49, 0.5)] {
            let mut clock = FixedTimestep::default();
            let frames = run(&mut clock, 60.0, step_cost, false);
            assert!(frames.iter().all(|&(elapsed, _)| elapsed < frame + 1e-4));
            assert!((clock.speed() / (STEP / frame) - 1.0).abs() < 0.1, "{step_cost}: {}", clock.speed());
        }
    }

    #[test]
    fn very_slow_steps_leave_frames_to_a_busy_user() {
        let frames = run(&mut FixedTimestep::default(), 60.0, 0.49, true);
        let slow = frames.iter().filter(|frame| frame.0 > 0.4).count();
        assert!((9..=11).contains(&slow) && frames.len() > 250, "{slow} of {}", frames.len());
    }

    #[test]
    fn a_step_of_no_length_is_taken_once_a_frame() {
        let mut steps = 0;
        let step = || {
            steps += 1;
            Ok::<f32, ()>(0.0)
        };
        FixedTimestep::default().frame(STEP, 0.0, false, step).unwrap();
        assert_eq!(steps, 1);
    }
}
