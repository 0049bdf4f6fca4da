//! Writes the CSV files of a run. They hold only numbers and fixed words, so nothing needs quoting.

use std::io::{Result, Write};

use throng_scenes::Simulation;

pub fn event_header(out: &mut dyn Write) -> Result<()> {
    writeln!(out, "step,event,body_a,collider_a,body_b,collider_b")
}

/// Writes the last step's events. Side `a` is the trigger or, of two solids, the earlier one.
pub fn events(out: &mut dyn Write, step: u32, simulation: &dyn Simulation) -> Result<()> {
    let mut outcome: Result<()> = Ok(());
    simulation.for_each_event(&mut |name, [a, b]| {
        if outcome.is_ok() {
            let body_a = a.body.index();
            let collider_a = a.collider.index();
            let body_b = b.body.index();
            let collider_b = b.collider.index();
            outcome = writeln!(out, "{step},{name},{body_a},{collider_a},{body_b},{collider_b}");
        }
    });
    simulation.for_each_particle_event(&mut |name, trigger, particle| {
        if outcome.is_ok() {
            let body = trigger.body.index();
            let collider = trigger.collider.index();
            outcome =
                writeln!(out, "{step},{name},{body},{collider},{},", simulation.body_count() + particle);
        }
    });
    outcome?;
    simulation.broken_joints().iter().try_for_each(|broken| {
        let [a, b] = broken.bodies.map(|body| body.index());
        writeln!(out, "{step},joint_break,{a},,{b},")
    })
}

/// Writes the position and velocity of each body and particle. Particles are numbered on from the last body.
/// Each number has the fewest digits that read back as the same `f32`.
pub fn state(out: &mut dyn Write, simulation: &dyn Simulation) -> Result<()> {
    let mut outcome =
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
