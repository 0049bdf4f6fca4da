//! Things that must come to rest, and things that must not be put to sleep.

use throng_scenes::Kind;

use super::{
    super::{angle_about_z, direction, rotation_about, rotation_about_z, segment},
    N, Right, Trial,
    history::{distance, greatest},
    props::*,
    run,
};

const AT_REST: Right = Right::AtMost(1.0, "mm/s");

pub fn all() -> Vec<Trial> {
    let mut trials = vec![crate_on_hill(), cube_on_planet(), seesaw(), pole(), gentle_slope()];
    trials.extend(loose_segment());
    if N == 3 {
        trials.extend([plates(), tables()]);
    }
    trials
}

/// A static ball whose top is at the origin.
fn hill(radius: f32) -> Body {
    fixed([0.0, -radius, 0.0], ball(radius))
}

fn tilted(angle: f32, body: Body) -> Body {
    Body { rotation: rotation_about_z(angle), ..body }
}

fn crate_on_hill() -> Trial {
    Trial {
        name: "crate-on-hill",
        about: "the speed of a crate 15 s after it is set rocking on a ball of radius 30 m",
        replay: run(falling([tilted(0.006, dynamic([0.0, 0.4, 0.0], cube(0.8))), hill(30.0)]), 15.0),
        right: AT_REST,
        measure: Box::new(|history| Ok(history.final_speed())),
    }
}

fn cube_on_planet() -> Trial {
    const RADIUS: f32 = 40.0;
    Trial {
        name: "cube-on-planet",
        about: "the height of a 120 mm cube's centre above a ball of radius 40 m",
        replay: run(falling([dynamic([0.8, 0.4, 0.0], cube(0.12)), hill(RADIUS)]), 10.0),
        right: Right::Near(60.0, 3.0, "mm"),
        measure: Box::new(|history| {
            Ok(1000.0 * (distance(history.end()[0].position, history.end()[1].position) - RADIUS))
        }),
    }
}

/// A plank of half-thickness `h` starts level, with its centre `d` from the top of a ball of radius `r`. Once
/// it has rolled through `θ`, its centre has risen by about `(r − h) θ² / 2 − d θ`. So without a gain of
/// energy it never tilts beyond `2 d / (r − h)`. The trial allows a tenth more.
fn seesaw() -> Trial {
    let (radius, half_thickness, offset): (f32, f32, f32) = (0.4, 0.04, 0.015);
    let plank = dynamic([offset, half_thickness, 0.0], cuboid([1.6, 2.0 * half_thickness, 0.5]));
    Trial {
        name: "seesaw",
        about: "the greatest tilt of a plank that has rocked on a ball for a minute",
        replay: run(falling([plank, hill(radius)]), 60.0),
        right: Right::AtMost(1.1 * (2.0 * offset / (radius - half_thickness)).to_degrees(), "degrees"),
        measure: Box::new(|history| {
            let tilts = history.last(10).map(|motions| angle_about_z(motions[0].rotation).abs());
            if history.height(0) < -100.0 { Err("fell off") } else { Ok(greatest(tilts).to_degrees()) }
        }),
    }
}

fn pole() -> Trial {
    let (width, height) = (0.016, 1.6);
    let tilt = 2.0 * libm::atanf(width / height);
    let (sin, cos) = libm::sincosf(tilt);
    let pole = dynamic([0.0, (height * cos + width * sin) / 2.0, 0.0], cuboid([width, height, width]));
    Trial {
        name: "pole",
        about: "the final height of the centre of a 1.6 m pole, let go at twice its tipping angle",
        replay: run(on_the_floor([tilted(tilt, pole)]), 10.0),
        right: Right::Near(500.0 * width, 8.0, "mm"),
        measure: Box::new(|history| Ok(history.height(0))),
    }
}

/// A ball rolls with the acceleration `g sin θ / (1 + I / m r²)`.
fn gentle_slope() -> Trial {
    const SECONDS: f32 = 10.0;
    let slope = 0.4_f32.to_radians();
    let (sin, cos) = libm::sincosf(slope);
    let acceleration = GRAVITY * sin / if N == 2 { 1.5 } else { 1.4 };
    let right = acceleration * SECONDS * SECONDS / 2.0;
    let above = |height: f32| [height * sin, height * cos, 0.0];
    let bodies =
        [dynamic(above(0.3), ball(0.3)), tilted(-slope, fixed(above(-0.5), cuboid([20.0, 1.0, 20.0])))];
    Trial {
        name: "gentle-slope",
        about: "how far a ball rolls in 10 s down a slope of 0.4°",
        replay: run(falling(bodies), SECONDS),
        right: Right::Near(right, right / 20.0, "m"),
        measure: Box::new(|history| Ok(history.displacement(0)[0] / 1000.0)),
    }
}

fn loose_segment() -> Option<Trial> {
    Some(Trial {
        name: "loose-segment",
        about: "the speed of a dynamic segment 10 s after it is dropped",
        replay: run(
            on_the_floor([tilted(0.2, dynamic([0.0, 0.8, 0.0], Collider::new(segment(1.5)?)))]),
            10.0,
        ),
        right: AT_REST,
        measure: Box::new(|history| {
            if history.height(0).abs() > 20.0 { Err("not on the floor") } else { Ok(history.final_speed()) }
        }),
    })
}

fn plates() -> Trial {
    let plate = |index: usize| {
        let (sin, cos) = libm::sincosf(2.4 * index as f32);
        let body = dynamic([0.4 * cos, 0.8 + 1.2 * index as f32, 0.4 * sin], cuboid([0.8, 0.03, 0.8]));
        Body { rotation: rotation_about(direction(index), index as f32), ..body }
    };
    Trial {
        name: "plates",
        about: "the greatest speed in a pile of 24 plates, 15 s after they are dropped",
        replay: run(on_the_floor((0..24).map(plate)), 15.0),
        right: AT_REST,
        measure: Box::new(|history| Ok(history.final_speed())),
    }
}

fn tables() -> Trial {
    const COUNT: usize = 6;
    const HEIGHT: f32 = 0.75;
    let table = |level: usize| {
        let part = |offset: [f32; 3], size: [f32; 3]| Collider { offset: vector(offset), ..cuboid(size) };
        let corners = [[-0.7, -0.35], [0.7, -0.35], [-0.7, 0.35], [0.7, 0.35]];
        let mut parts = Vec::from(corners.map(|[x, z]| part([x, 0.35, z], [0.07, 0.7, 0.07])));
        parts.push(part([0.0, 0.725, 0.0], [1.6, 0.05, 0.9]));
        Body::new(Kind::Dynamic, vector([0.01 * (level % 2) as f32, HEIGHT * level as f32, 0.0]), parts)
    };
    Trial {
        name: "tables",
        about: "the greatest speed in a stack of six tables, after 10 s",
        replay: run(on_the_floor((0..COUNT).map(table)), 10.0),
        right: AT_REST,
        measure: Box::new(|history| {
            if history.displacement(COUNT - 1)[1] < -500.0 * HEIGHT {
                Err("fell")
            } else {
                Ok(history.final_speed())
            }
        }),
    }
}
