//! Pauses a scene whose steps would freeze the playground, until the user chooses to run it anyway.

use throng::Method;

/// A step longer than this feels like a hang, because nothing is drawn and no click is handled during a step.
const FREEZE_MS: f64 = 500.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum AutoPause {
    #[default]
    Off,
    /// The scene was paused because a step would take `step_ms`. If it `was_running`, it resumes by itself
    /// once steps are fast again.
    On { step_ms: f64, was_running: bool },
    /// The user pressed Play after being told what a step costs with this index.
    Overridden(Method),
}

impl AutoPause {
    /// Pauses or resumes the scene. `step_ms` is the expected time of the next step with `method`.
    pub fn update(&mut self, method: Method, step_ms: f64, is_paused: &mut bool) {
        let would_freeze = step_ms > FREEZE_MS;
        *self = match *self {
            Self::Overridden(accepted) if accepted == method => *self,
            Self::On { .. } if would_freeze && !*is_paused => Self::Overridden(method),
            Self::On { was_running, .. } if would_freeze => Self::On { step_ms, was_running },
            Self::On { was_running, .. } => {
                *is_paused &= !was_running;
                Self::Off
            }
            _ if would_freeze => Self::On { step_ms, was_running: !std::mem::replace(is_paused, true) },
            _ => Self::Off,
        };
    }

    /// Forgets an override when a scene restarts, since the user accepted the cost of the previous scene
    /// only.
    pub fn restart(&mut self) {
        if matches!(self, Self::Overridden(_)) {
            *self = Self::Off;
        }
    }

    /// Keeps the scene paused until the user resumes it, even if steps become fast.
    pub fn stay_paused(&mut self) {
        if let Self::On { was_running, .. } = self {
            *was_running = false;
        }
    }

    /// The expected time of a step, if that is why the scene is paused.
    pub fn step_ms(self) -> Option<f64> {
        match self {
            Self::On { step_ms, .. } => Some(step_ms),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slow_index_pauses_and_a_quick_one_resumes_only_what_was_running() {
        for was_paused in [false, true] {
            let mut auto_pause = AutoPause::default();
            let mut is_paused = was_paused;
            for _ in 0..2 {
                auto_pause.update(Method::Brute, 3000.0, &mut is_paused);
                assert!(is_paused && auto_pause.step_ms() == Some(3000.0));
            }
            auto_pause.update(Method::Auto, 5.0, &mut is_paused);
            assert_eq!((auto_pause, is_paused), (AutoPause::Off, was_paused));
        }
    }

    #[test]
    fn play_overrides_it_for_one_scene_and_one_index() {
        let mut auto_pause = AutoPause::On { step_ms: 3000.0, was_running: true };
        let mut is_paused = false;
        for step_ms in [3000.0, 400.0, 3000.0] {
            auto_pause.update(Method::Brute, step_ms, &mut is_paused);
            assert!(!is_paused);
        }
        let mut restarted = auto_pause;
        restarted.restart();
        for (mut auto_pause, method) in [(restarted, Method::Brute), (auto_pause, Method::Sweep)] {
            let mut is_paused = false;
            auto_pause.update(method, 3000.0, &mut is_paused);
            assert!(is_paused);
        }
    }

    #[test]
    fn a_scene_that_was_stepped_by_hand_stays_paused() {
        let mut auto_pause = AutoPause::On { step_ms: 3000.0, was_running: true };
        let mut is_paused = true;
        auto_pause.stay_paused();
        auto_pause.update(Method::Auto, 5.0, &mut is_paused);
        assert!(is_paused);
    }
}
