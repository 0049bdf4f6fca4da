//! The CSV files of a run. They hold only numbers and our own words.

use std::io::{Result, Write};

use throng_scenes::Simulation;

pub fn event_header(out: &mut dyn Write) -> Result<()> {
    writeln!(out, "step,event,body_a,collider_a,body_b,collider_b")
}

/// The last step's events. Side `a` is the trigger, or of two solids the earlier.
pub fn events(out: &mut dyn Write, step: u32, simulation: &dyn Simulation) -> Result<()> {
    let mut outcome: Result<()> = Ok(());
    simulation.for_each_event(&mut |name, [a, b]| {
        if outcome.is_ok() {
            let [body_a, collider_a, body_b, collider_b] =
                [a.body.index(), a.collider.index(), b.body.index(), b.collider.index()];
            outcome = writeln!(out, "{step},{name},{body_a},{collider_a},{body_b},{collider_b}");
        }
    });
    simulation.for_each_particle_event(&mut |name, trigger, place| {
        if outcome.is_ok() {
            let [body, collider]: [usize; 2] = [trigger.body.index(), trigger.collider.index()];
            outcome = writeln!(out, "{step},{name},{body},{collider},{},", simulation.body_count() + place);
        }
    });
    outcome
}

/// Particles are numbered on from the last body. Each number has the fewest digits that read back as the same `f32`.
pub fn state(out: &mut dyn Write, simulation: &dyn Simulation) -> Result<()> {
    let mut outcome: Result<()> =
        writeln!(out, "{}", ["body,x,y,vx,vy", "body,x,y,z,vx,vy,vz"][simulation.dimensions() - 2]);
    let mut body: usize = 0;
    let mut write_row = |position: &[f32], velocity: &[f32]| {
        if outcome.is_ok() {
            let numbers: Vec<String> =
                position.iter().chain(velocity).map(|number| format!("{number:?}")).collect();
            outcome = writeln!(out, "{body},{}", numbers.join(","));
        }
        body += 1;
    };
    simulation.for_each_body(&mut write_row);
    simulation.for_each_particle(&mut write_row);
    outcome
}
