//! Elastic blows, and fast things that must not pass through each other. Where the result could depend on
//! when in a step the blow lands, a trial has several lanes and reports the worst.

use std::f32::consts::TAU;

use throng_scenes::Kind;

use super::{
    super::direction,
    N, Push, RATE, Replay, Right, Trial,
    history::{greatest, worst},
    props::*,
    run,
};

const LANES: usize = 10;
const POOL_RADIUS: f32 = 0.0286;
const POOL_RESTITUTION: f32 = 0.94;

pub fn all() -> Vec<Trial> {
    vec![ball_on_ball(), pool_chain(), pool_cut(), paddles(), dice_cups()]
}

/// The bodies of every lane. `lane` is given the lane's y, and a fraction from 0 up to 1 that is its own.
fn lanes<const BODIES: usize>(lane: impl Fn(f32, f32) -> [Body; BODIES]) -> Description {
    weightless((0..LANES).flat_map(|index| lane(3.0 * index as f32, index as f32 / LANES as f32)))
}

fn pool_ball(x: f32, y: f32) -> Body {
    dynamic([x, y, 0.0], Collider { friction: 0.0, restitution: POOL_RESTITUTION, ..ball(POOL_RADIUS) })
}

/// Equal balls swap their velocities, so the blow goes down to the floor and comes back whole.
fn ball_on_ball() -> Trial {
    let elastic = |y: f32| dynamic([0.0, y, 0.0], Collider { restitution: 1.0, ..ball(0.3) });
    Trial {
        name: "ball-on-ball",
        about: "how high an elastic ball rebounds, from a drop of 4 m on a resting one",
        replay: run(on_the_floor([elastic(4.9), elastic(0.3)]), 2.2),
        right: Right::Near(4.0, 0.2, "m"),
        measure: Box::new(
            |history| Ok(greatest(history.last(1).map(|motions| motions[0].position[1])) - 0.9),
        ),
    }
}

/// Each blow between equal balls passes on `(1 + e) / 2` of the speed.
fn pool_chain() -> Trial {
    const SPEED: f32 = 6.0;
    let passed_on = (1.0 + POOL_RESTITUTION) / 2.0;
    let right = SPEED * passed_on * passed_on;
    let scene = lanes(|y, fraction| {
        let cue = moving([SPEED, 0.0, 0.0], pool_ball(-0.4 - fraction * SPEED / RATE as f32, y));
        [cue, pool_ball(0.0, y), pool_ball(2.0 * POOL_RADIUS + 0.015, y)]
    });
    Trial {
        name: "pool-chain",
        about: "the speed of a pool ball that is struck through another, at 6 m/s",
        replay: run(scene, 0.4),
        right: Right::Near(right, 0.2, "m/s"),
        measure: Box::new(move |history| {
            Ok(worst(history.end().chunks(3).map(|lane| lane[2].velocity[0]), right))
        }),
    }
}

/// The struck ball leaves along the line of centres. An aim that is off by one radius puts that line at 30°.
fn pool_cut() -> Trial {
    let scene = lanes(|y, fraction| {
        [moving([3.0 + 10.0 * fraction, 0.0, 0.0], pool_ball(-0.33, y - POOL_RADIUS)), pool_ball(0.0, y)]
    });
    Trial {
        name: "pool-cut",
        about: "the direction of a pool ball after a half-ball cut, at 3 to 12 m/s",
        replay: run(scene, 0.2),
        right: Right::Near(30.0, 1.0, "degrees"),
        measure: Box::new(|history| {
            let velocities = history.end().chunks(2).map(|lane| lane[1].velocity);
            if velocities.clone().any(|velocity| velocity == [0.0; N]) {
                return Err("missed");
            }
            Ok(worst(velocities.map(|velocity| libm::atan2f(velocity[1], velocity[0]).to_degrees()), 30.0))
        }),
    }
}

fn paddles() -> Trial {
    const SPEED: f32 = 25.0;
    const RESTITUTION: f32 = 0.8;
    let scene = lanes(|y, fraction| {
        let start = [-1.0 - fraction * SPEED / RATE as f32, y, 0.0];
        [
            moving([SPEED, 0.0, 0.0], dynamic(start, Collider { restitution: RESTITUTION, ..ball(0.025) })),
            Body::new(Kind::Kinematic, vector([0.0, y, 0.0]), vec![cuboid([0.008, 0.25, 0.25])]),
        ]
    });
    Trial {
        name: "paddles",
        about: "the rebound of a ball that hits a kinematic paddle 8 mm thick, at 25 m/s",
        replay: run(scene, 0.5),
        right: Right::Near(RESTITUTION * SPEED, 0.5, "m/s"),
        measure: Box::new(|history| {
            let rebound =
                worst(history.end().chunks(2).map(|lane| -lane[0].velocity[0]), RESTITUTION * SPEED);
            if rebound < 0.0 { Err("passed through") } else { Ok(rebound) }
        }),
    }
}

fn dice_cups() -> Trial {
    const CUPS: usize = 8;
    const DICE: usize = 5;
    const INNER: [f32; 3] = [0.07, 0.09, 0.07];
    let bodies = (0..CUPS).flat_map(|cup| {
        let x = cup as f32;
        let places: [[f32; 2]; DICE] =
            [[-0.02, -0.03], [0.0, -0.03], [0.02, -0.03], [-0.01, -0.01], [0.01, -0.01]];
        let dice = places.map(|[aside, y]| dynamic([x + aside, y, aside / 2.0], cube(DIE_SIDE)));
        [Body::new(Kind::Kinematic, vector([x, 0.0, 0.0]), walls(INNER, 0.003))].into_iter().chain(dice)
    });
    // Each cup is shaken along a line of its own, at from 3 to 6.5 Hz.
    let shake = |step: usize, cup: usize| {
        let speed = 2.0 * libm::sinf(TAU * (3.0 + cup as f32 / 2.0) * step as f32 / RATE as f32);
        Push { step, body: cup * (1 + DICE), velocity: direction(cup).map(|part| part * speed) }
    };
    let pushes = (0..3 * RATE).flat_map(|step| (0..CUPS).map(move |cup| shake(step, cup))).collect();
    Trial {
        name: "dice-cups",
        about: "how many of 40 dice escape from closed cups with 3 mm walls, shaken at up to 2 m/s",
        replay: Replay { pushes, ..run(falling(bodies), 3.0) },
        right: Right::AtMost(0.0, "dice"),
        measure: Box::new(|history| {
            let escaped = history.end().chunks(1 + DICE).flat_map(|set| {
                set[1..].iter().filter(|die| {
                    (0..N).any(|axis| {
                        (die.position[axis] - set[0].position[axis]).abs() > INNER[axis] / 2.0 + 0.003
                    })
                })
            });
            Ok(escaped.count() as f32)
        }),
    }
}
