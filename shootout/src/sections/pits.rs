//! The table of Throng's particles against the rigid-body engines and our own textbook solver.

use anyhow::Result;
use throng_lab::{Contender, Summary, race, text::figure};

use super::Options;
use crate::{
    job::{Task, on_scene},
    pit_quality::STEPS,
    rows::{PIT_SCHEDULE, PITS},
    table::{print_header, print_row},
};

/// A contender's timings in a pit, and the final state of its balls.
struct PitResult {
    summary: Summary,
    /// The deepest overlap, in radii.
    overlap: f64,
    /// The root mean square speed, in radii a second.
    speed: f64,
}

impl PitResult {
    /// Whether the pile has not blown up. It has blown up if a ball's centre is inside another ball, if its
    /// balls are faster than a fall from the lid to the floor would make them, or if either figure is NaN.
    fn is_stable(&self, fall_speed: f64) -> bool {
        self.overlap < 1.0 && self.speed < fall_speed
    }
}

pub fn pits(options: &Options) -> Result<()> {
    print_header(&["Scene", "Balls", "Solver", "Mean, ms", "p95, ms", "Throng's lead", "Overlap", "Speed"]);
    for job in options.jobs(Task::Pit, PITS) {
        let mut all: Vec<(&str, Box<dyn Contender>)> = vec![
            ("Throng", Box::new(options.throng(&job)?)),
            ("our baseline", on_scene!(job, pits::textbook())),
        ];
        // The rival engines have no attractors to stir a pit with, and in 3D they would take a quarter of an
        // hour for 100,000 balls.
        if job.name == "ball-pit" || job.name == "ball-pit-3d" && job.count <= 10_000 {
            all.extend(on_scene!(job, pits::rivals()));
        }
        let mut racing: Vec<&mut dyn Contender> =
            all.iter_mut().map(|(_, contender)| &mut **contender as _).collect();
        let results: Vec<PitResult> = (race(&mut racing, PIT_SCHEDULE, |_, _| true).iter())
            .map(|frames| {
                let [overlap, speed] = frames[STEPS - 1].result.map(f64::from_bits);
                PitResult { summary: PIT_SCHEDULE.summarise(frames), overlap, speed }
            })
            .collect();
        let leads = leads(&results, on_scene!(job, pits::fall_speed()));
        for (((name, _), result), lead) in all.iter().zip(&results).zip(leads) {
            let PitResult { summary: Summary { mean, p95, .. }, overlap, speed } = *result;
            let overlap = format!("{:.1}%", 100.0 * overlap);
            print_row(&job, &[(*name).into(), figure(mean), figure(p95), lead, overlap, figure(speed)]);
        }
    }
    Ok(())
}

/// Returns the cells of the lead column for Throng, the baseline and the rivals, in that order. Of the
/// rivals, only the fastest stable one shows a lead. The lead over the baseline is in brackets.
fn leads(results: &[PitResult], fall_speed: f64) -> Vec<String> {
    let is_stable = |index: usize| results[index].is_stable(fall_speed);
    let ratio = |index: usize| results[index].summary.mean / results[0].summary.mean;
    let fastest =
        (2..results.len()).filter(|&index| is_stable(index)).min_by(|&a, &b| ratio(a).total_cmp(&ratio(b)));
    let cell = |index: usize| match index {
        _ if !is_stable(index) => "blown up".into(),
        _ if !is_stable(0) => String::new(),
        1 => format!("({:.1}x)", ratio(index)),
        _ if Some(index) == fastest => format!("**{:.1}x**", ratio(index)),
        _ => String::new(),
    };
    (0..results.len()).map(cell).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the lead cells for contenders that are each given as a mean time, an overlap and a speed.
    fn cells(figures: &[(f64, f64, f64)]) -> Vec<String> {
        let result = |&(mean, overlap, speed)| PitResult {
            summary: Summary { mean, ..Summary::default() },
            overlap,
            speed,
        };
        leads(&figures.iter().map(result).collect::<Vec<_>>(), 400.0)
    }

    #[test]
    fn the_lead_is_over_the_fastest_rival_and_never_over_the_baseline() {
        let ours = (1.0, 0.1, 1.0);
        let baseline = (2.0, 0.1, 1.0);
        assert_eq!(
            cells(&[ours, baseline, (9.0, 0.6, 0.3), (7.0, 0.6, 0.3)]),
            ["", "(2.0x)", "", "**7.0x**"]
        );
        assert_eq!(cells(&[ours, baseline]), ["", "(2.0x)"]);
    }

    #[test]
    fn an_unstable_contender_neither_gives_nor_gets_a_lead() {
        let ours = (1.0, 0.1, 1.0);
        let rival = (9.0, 0.6, 0.3);
        for blown in [(2.0, 1.9, 1.0), (2.0, 0.1, 5000.0), (2.0, 0.0, f64::NAN)] {
            assert_eq!(cells(&[ours, blown, blown, rival]), ["", "blown up", "blown up", "**9.0x**"]);
            assert_eq!(cells(&[blown, rival, rival]), ["blown up", "", ""]);
        }
    }
}
