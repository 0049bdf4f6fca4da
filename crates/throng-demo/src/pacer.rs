//! Fitting steps of a fixed length to frames of any length. All times are in seconds.

use throng_exec::{greater, lesser};

/// A frame may spend this long on steps, or as long as it spent on all else.
const BUDGET: f32 = 0.010;

/// Time beyond this between two frames is lost, as when a tab was hidden.
const LONGEST_FRAME: f32 = 0.2;

/// A step that takes longer makes the controls hard to use.
const SLUGGISH: f32 = 0.1;

/// About how far back the speed is averaged.
const MEMORY: f32 = 1.0;

/// Where steps cannot keep up, the scene slows down: no debt is carried over that could snowball.
#[derive(Debug, Default)]
pub struct Pacer {
    /// Real time that has not been stepped.
    debt: f32,
    /// What the last frame spent on steps, and what the last step took.
    spent: f32,
    cost: f32,
    /// The time since the last step.
    rest: f32,
    /// Fading sums of the time that was dropped and of the time that passed.
    dropped: f32,
    passed: f32,
}

impl Pacer {
    /// Calls `step`, which tells how long it took, as often as a frame that comes `elapsed` after the last should.
    /// While `user_is_busy`, sluggish steps leave half the time to the controls.
    pub fn frame<E>(
        &mut self,
        elapsed: f32,
        time_step: f32,
        user_is_busy: bool,
        mut step: impl FnMut() -> Result<f32, E>,
    ) -> Result<(), E> {
        let idle: f32 = greater(elapsed - std::mem::take(&mut self.spent), 0.0);
        let budget: f32 = idle.clamp(BUDGET, LONGEST_FRAME / 2.0);
        let owed: f32 = self.debt + lesser(elapsed, LONGEST_FRAME);
        (self.debt, self.rest) = (owed, self.rest + idle);
        let mut may_step: bool = !(user_is_busy && self.cost > SLUGGISH && self.rest < self.cost);
        while may_step && self.debt >= time_step {
            // A coarse clock can read zero.
            self.cost = greater(step()?, 1e-5);
            (self.debt, self.spent, self.rest) = (self.debt - time_step, self.spent + self.cost, 0.0);
            may_step = self.spent + self.cost <= budget && time_step > 0.0;
        }
        let stepped: f32 = owed - self.debt;
        let dropped: f32 = greater(self.debt - time_step, 0.0);
        self.debt -= dropped;

        let unseen: f32 =
            if stepped > 0.0 { greater(elapsed - greater(LONGEST_FRAME, idle), 0.0) } else { 0.0 };
        let fading: f32 = MEMORY / (MEMORY + elapsed);
        self.dropped = self.dropped * fading + dropped + unseen;
        self.passed = self.passed * fading + lesser(elapsed, LONGEST_FRAME) + unseen;
        Ok(())
    }

    /// By what share of a step the picture should trail the last one, so that motion is even.
    pub fn lag(&self, time_step: f32) -> f32 {
        if time_step > 0.0 { (1.0 - self.debt / time_step).clamp(0.0, 1.0) } else { 0.0 }
    }

    /// How long the last frame's steps took.
    pub fn spent(&self) -> f32 {
        self.spent
    }

    /// Scene time over real time, lately.
    pub fn speed(&self) -> f32 {
        if self.passed > 0.0 { 1.0 - self.dropped / self.passed } else { 1.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const STEP: f32 = 1.0 / 60.0;

    /// Runs for 10 s on a display of some `rate`. Tells each frame's length and the scene time that it showed.
    fn run(pacer: &mut Pacer, rate: f32, cost: f32, user_is_busy: bool) -> Vec<(f32, f32)> {
        let (mut frames, mut steps, mut elapsed): (Vec<(f32, f32)>, f32, f32) = (Vec::new(), 0.0, 1.0 / rate);
        while frames.iter().map(|frame| frame.0).sum::<f32>() < 10.0 {
            let before: f32 = steps;
            let step = || {
                steps += 1.0;
                Ok::<f32, ()>(cost)
            };
            pacer.frame(elapsed, STEP, user_is_busy, step).unwrap();
            frames.push((elapsed, (steps - pacer.lag(STEP)) * STEP));
            elapsed = ((steps - before) * cost * rate + 0.01).ceil() / rate;
        }
        frames
    }

    #[test]
    fn quick_steps_show_real_time_evenly_on_any_display() {
        for rate in [24.0, 50.0, 60.0, 144.0] {
            let mut pacer = Pacer::default();
            for pair in run(&mut pacer, rate, 0.001, false).windows(2) {
                assert!((pair[1].1 - pair[0].1 - 1.0 / rate).abs() < 1e-4, "{rate}: {pair:?}");
            }
            assert_eq!(pacer.speed(), 1.0);
        }
    }

    #[test]
    fn slow_steps_slow_the_scene_and_do_not_pile_up() {
        for (cost, frame) in [(0.03, 2.0 * STEP), (0.49, 0.5)] {
            let mut pacer = Pacer::default();
            let frames: Vec<(f32, f32)> = run(&mut pacer, 60.0, cost, false);
            assert!(frames.iter().all(|&(elapsed, _)| elapsed < frame + 1e-4));
            assert!((pacer.speed() / (STEP / frame) - 1.0).abs() < 0.1, "{cost}: {}", pacer.speed());
        }
    }

    #[test]
    fn sluggish_steps_leave_frames_to_a_busy_user() {
        let frames: Vec<(f32, f32)> = run(&mut Pacer::default(), 60.0, 0.49, true);
        let slow: usize = frames.iter().filter(|frame| frame.0 > 0.4).count();
        assert!((9..=11).contains(&slow) && frames.len() > 250, "{slow} of {}", frames.len());
    }

    #[test]
    fn a_step_of_no_length_is_taken_once_a_frame() {
        let mut steps: u32 = 0;
        let step = || {
            steps += 1;
            Ok::<f32, ()>(0.0)
        };
        Pacer::default().frame(STEP, 0.0, false, step).unwrap();
        assert_eq!(steps, 1);
    }
}
