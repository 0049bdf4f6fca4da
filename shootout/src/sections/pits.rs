//! Particles beside the rigid-body engines, and beside our own textbook solver.

use anyhow::Result;
use throng_lab::{Contender, Summary, race, text::figure};

use super::Options;
use crate::{
    job::{Task, on_scene},
    pile::STEPS,
    rows::{PIT_SCHEDULE, PITS},
    table::{print_header, print_row},
};

/// How a contender did in a pit.
struct Finish {
    summary: Summary,
    /// The deepest, in radii.
    overlap: f64,
    /// The root mean square, in radii a second.
    speed: f64,
}

impl Finish {
    /// A pile has blown up if a ball's centre is inside another ball, or if its balls are faster than a fall
    /// from the lid to the floor would make them. A figure that is not a number fails too.
    fn is_sound(&self, fall_speed: f64) -> bool {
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
        // The engines have no attractors, and in 3D they would take a quarter of an hour over 100,000.
        if job.name == "ball-pit" || job.name == "ball-pit-3d" && job.count <= 10_000 {
            all.extend(on_scene!(job, pits::rivals()));
        }
        let mut entrants: Vec<&mut dyn Contender> = all.iter_mut().map(|(_, one)| &mut **one as _).collect();
        let finishes: Vec<Finish> = (race(&mut entrants, PIT_SCHEDULE, |_, _| true).iter())
            .map(|frames| {
                let [overlap, speed] = frames[STEPS - 1].result.map(f64::from_bits);
                Finish { summary: PIT_SCHEDULE.summarise(frames), overlap, speed }
            })
            .collect();
        let leads = leads(&finishes, on_scene!(job, pits::fall_speed()));
        for (((name, _), finish), lead) in all.iter().zip(&finishes).zip(leads) {
            let Finish { summary: Summary { mean, p95, .. }, overlap, speed } = *finish;
            let overlap = format!("{:.1}%", 100.0 * overlap);
            print_row(&job, &[(*name).into(), figure(mean), figure(p95), lead, overlap, figure(speed)]);
        }
    }
    Ok(())
}

/// The cell of each of Throng, the baseline and the rivals, in that order. Only the fastest sound rival gives a lead.
fn leads(finishes: &[Finish], fall_speed: f64) -> Vec<String> {
    let is_sound = |index: usize| finishes[index].is_sound(fall_speed);
    let ratio = |index: usize| finishes[index].summary.mean / finishes[0].summary.mean;
    let fastest =
        (2..finishes.len()).filter(|&index| is_sound(index)).min_by(|&a, &b| ratio(a).total_cmp(&ratio(b)));
    let cell = |index: usize| match index {
        _ if !is_sound(index) => "blown up".into(),
        _ if !is_sound(0) => String::new(),
        1 => format!("({:.1}x)", ratio(index)),
        _ if Some(index) == fastest => format!("**{:.1}x**", ratio(index)),
        _ => String::new(),
    };
    (0..finishes.len()).map(cell).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each is a mean time, an overlap and a speed.
    fn cells(figures: &[(f64, f64, f64)]) -> Vec<String> {
        let finish = |&(mean, overlap, speed)| Finish {
            summary: Summary { mean, ..Summary::default() },
            overlap,
            speed,
        };
        leads(&figures.iter().map(finish).collect::<Vec<_>>(), 400.0)
    }

    #[test]
    fn the_lead_is_over_the_fastest_rival_and_never_over_the_baseline() {
        let (ours, baseline) = ((1.0, 0.1, 1.0), (2.0, 0.1, 1.0));
        assert_eq!(
            cells(&[ours, baseline, (9.0, 0.6, 0.3), (7.0, 0.6, 0.3)]),
            ["", "(2.0x)", "", "**7.0x**"]
        );
        assert_eq!(cells(&[ours, baseline]), ["", "(2.0x)"]);
    }

    #[test]
    fn whoever_has_blown_up_neither_gives_nor_gets_a_lead() {
        let (ours, rival) = ((1.0, 0.1, 1.0), (9.0, 0.6, 0.3));
        for blown in [(2.0, 1.9, 1.0), (2.0, 0.1, 5000.0), (2.0, 0.0, f64::NAN)] {
            assert_eq!(cells(&[ours, blown, blown, rival]), ["", "blown up", "blown up", "**9.0x**"]);
            assert_eq!(cells(&[blown, rival, rival]), ["blown up", "", ""]);
        }
    }
}
