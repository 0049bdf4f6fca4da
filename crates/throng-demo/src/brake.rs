//! Pausing a scene whose steps would freeze the playground, until the user says to run it anyway.

use throng::Method;

/// Nothing is drawn and no click is answered during a step, so a longer one feels like a hang.
const FREEZE_MS: f64 = 500.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Brake {
    #[default]
    Off,
    /// Steps would take so long. A scene that was running goes on by itself once they are quick again.
    On { step_ms: f64, was_running: bool },
    /// The user has pressed Play, knowing what this index costs.
    Overridden(Method),
}

impl Brake {
    /// Pauses or resumes, given what the next step with `method` is expected to take.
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

    /// A cost that was accepted for one scene says nothing about the next.
    pub fn restart(&mut self) {
        if matches!(self, Self::Overridden(_)) {
            *self = Self::Off;
        }
    }

    /// Makes the pause the user's own, so that only the user ends it.
    pub fn stay_paused(&mut self) {
        if let Self::On { was_running, .. } = self {
            *was_running = false;
        }
    }

    /// What a step would take, if the brake is on.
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
            let mut brake = Brake::default();
            let mut is_paused = was_paused;
            for _ in 0..2 {
                brake.update(Method::Brute, 3000.0, &mut is_paused);
                assert!(is_paused && brake.step_ms() == Some(3000.0));
            }
            brake.update(Method::Auto, 5.0, &mut is_paused);
            assert_eq!((brake, is_paused), (Brake::Off, was_paused));
        }
    }

    #[test]
    fn play_overrides_it_for_one_scene_and_one_index() {
        let mut brake = Brake::On { step_ms: 3000.0, was_running: true };
        let mut is_paused = false;
        for step_ms in [3000.0, 400.0, 3000.0] {
            brake.update(Method::Brute, step_ms, &mut is_paused);
            assert!(!is_paused);
        }
        let mut restarted = brake;
        restarted.restart();
        for (mut brake, method) in [(restarted, Method::Brute), (brake, Method::Sweep)] {
            let mut is_paused = false;
            brake.update(method, 3000.0, &mut is_paused);
            assert!(is_paused);
        }
    }

    #[test]
    fn a_scene_that_was_stepped_by_hand_stays_paused() {
        let mut brake = Brake::On { step_ms: 3000.0, was_running: true };
        let mut is_paused = true;
        brake.stay_paused();
        brake.update(Method::Auto, 5.0, &mut is_paused);
        assert!(is_paused);
    }
}
