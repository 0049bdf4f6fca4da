//! Scenes in which single precision, or a small-angle approximation, loses the result.

use std::f32::consts::{PI, TAU};

use super::{
    super::{angle_about_z, spin},
    N, RATE, Right, Trial,
    history::{distance, greatest},
    props::*,
    run,
};

pub fn all() -> Vec<Trial> {
    let mut trials = vec![far_and_slow(), far_stack(), wide_floor(), fast_spin()];
    if N == 3 {
        trials.push(turntable());
    }
    trials
}

/// Sleep is off, because an engine may fairly put so slow a body to sleep.
fn far_and_slow() -> Trial {
    let scene = weightless([moving([0.02, 0.0, 0.0], dynamic([8000.0, 0.0, 0.0], ball(0.4)))]);
    Trial {
        name: "far-and-slow",
        about: "how far a body moves in 10 s at 20 mm/s, 8 km from the origin",
        replay: run(Description { sleep: false, ..scene }, 10.0),
        right: Right::Near(200.0, 4.0, "mm"),
        measure: Box::new(|history| Ok(history.displacement(0)[0])),
    }
}

fn far_stack() -> Trial {
    let set = |x: f32| {
        [
            moving([1.5, 0.0, 0.0], dynamic([x, 0.25, 0.0], cube(0.5))),
            moving([0.25, 0.0, 0.0], dynamic([x + 0.125, 1.25, 0.0], cube(0.5))),
            fixed([x, -0.5, 0.0], cuboid([20.0, 1.0, 20.0])),
        ]
    };
    Trial {
        name: "far-stack",
        about: "how far two boxes that slide and stack 10 km from the origin end from their twins at it",
        replay: run(falling([0.0, 10_000.0].into_iter().flat_map(set)), 3.0),
        right: Right::AtMost(2.0, "mm"),
        measure: Box::new(|history| {
            Ok(greatest(
                (0..2).map(|body| distance(history.displacement(body), history.displacement(body + 3))),
            ))
        }),
    }
}

fn wide_floor() -> Trial {
    Trial {
        name: "wide-floor",
        about: "the height of a ball's centre on a floor 180 km wide",
        replay: run(falling([dynamic([0.0, 1.0, 0.0], ball(0.4)), floor(180_000.0)]), 4.0),
        right: Right::Near(400.0, 5.0, "mm"),
        measure: Box::new(|history| Ok(history.height(0))),
    }
}

fn fast_spin() -> Trial {
    const SPIN: f32 = 700.0;
    let wheel = Body { angular_velocity: spin([0.0, 0.0, SPIN]), ..dynamic([0.0; 3], ball(0.4)) };
    Trial {
        name: "fast-spin",
        about: "the error in a ball's angle after one step at 700 rad/s",
        replay: run(weightless([wheel]), 1.0 / RATE as f32),
        right: Right::AtMost(2.0, "degrees"),
        measure: Box::new(|history| {
            let error = angle_about_z(history.end()[0].rotation) - SPIN / RATE as f32;
            Ok(((error + PI).rem_euclid(TAU) - PI).abs().to_degrees())
        }),
    }
}

/// The rider needs a friction coefficient of `ω² r / g`, which is under half of what it has.
fn turntable() -> Trial {
    const SPIN: f32 = 1.25;
    const RADIUS: f32 = 1.5;
    let turning = |body: Body| Body { angular_velocity: spin([0.0, SPIN, 0.0]), ..body };
    let mut ice = floor(60.0);
    ice.colliders[0].friction = 0.0;
    let bodies = [
        turning(moving([0.0, 0.0, -SPIN * RADIUS], dynamic([RADIUS, 0.45, 0.0], cube(0.4)))),
        turning(dynamic([0.0, 0.125, 0.0], dense(5000.0, cuboid([6.0, 0.25, 6.0])))),
        ice,
    ];
    Trial {
        name: "turntable",
        about: "a rider's distance from the axis of a dynamic turntable, after five turns",
        replay: run(falling(bodies), 5.0 * TAU / SPIN),
        right: Right::Near(1000.0 * RADIUS, 30.0, "mm"),
        measure: Box::new(|history| {
            let [rider, mut axis] = [0, 1].map(|body| history.end()[body].position);
            axis[1] = rider[1];
            if history.height(0) < 400.0 { Err("fell off") } else { Ok(1000.0 * distance(rider, axis)) }
        }),
    }
}
