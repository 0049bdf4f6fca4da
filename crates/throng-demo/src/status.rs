//! Formats times and the state of a running scene for display.

use throng_lab::text::figure;

/// A measured time, in a unit that suits it.
pub fn duration(ms: f64) -> String {
    if ms < 999.5 { format!("{} ms", figure(ms)) } else { format!("{} s", figure(ms / 1e3)) }
}

/// An estimated time, to one significant digit.
pub fn rough_duration(ms: f64) -> String {
    match format!("{ms:.0e}").parse().unwrap_or(ms) {
        ..1.0 => "under 1 ms".into(),
        ms @ ..1e3 => format!("about {ms} ms"),
        ms => format!("about {} s", ms / 1e3),
    }
}

/// Explains why the scene was paused automatically, and what the user can do.
pub fn auto_paused(step_ms: f64) -> String {
    format!(
        "Paused, as each step would freeze the playground for {}. Step takes one, and Play runs anyway.",
        rough_duration(step_ms)
    )
}

/// The status of a scene that is not paused. `speed` is the ratio of simulated time to real time.
pub fn running(time_step: f32, speed: f32) -> String {
    match speed {
        _ if time_step == 0.0 => "time stands still, as the scene's time_step is 0".into(),
        ..0.01 => "slowed to under 1% of real time".into(),
        ..0.9 => format!("slowed to {:.0}% of real time", 100.0 * speed),
        _ => String::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_scene_is_said_to_run_at_0_percent() {
        assert!(running(0.0, 0.0).starts_with("time stands still"));
        assert_eq!(running(1e-9, 0.004), "slowed to under 1% of real time");
        assert_eq!(running(0.02, 0.5), "slowed to 50% of real time");
        assert_eq!(running(0.02, 0.95), "");
    }

    #[test]
    fn times_have_a_fitting_unit_and_no_false_precision() {
        assert_eq!([2.346, 3120.0].map(duration), ["2.35 ms", "3.12 s"]);
        assert_eq!(
            [0.0, 0.2, 27.0, 980.0, 3120.0].map(rough_duration),
            ["under 1 ms", "under 1 ms", "about 30 ms", "about 1 s", "about 3 s"]
        );
    }
}
