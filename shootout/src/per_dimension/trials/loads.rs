//! Heavy things on light ones, at rest and in a blow without restitution.

use super::{
    N, Push, RATE, Replay, Right, Trial,
    history::{greatest, length},
    props::*,
    run,
};

pub fn all() -> Vec<Trial> {
    vec![
        heavy_on_light(),
        person_on_crate(),
        small_feet(),
        person_at_wall(),
        ram(),
        dropped_stack(),
        one_spot(),
    ]
}

fn heavy_on_light() -> Trial {
    let bodies = [dynamic([0.05, 1.9, 0.0], dense(800.0, cube(0.6))), dynamic([0.0, 0.3, 0.0], cube(0.6))];
    Trial {
        name: "heavy-on-light",
        about: "the height of a box's base, dropped 1 m on a box 800 times lighter",
        replay: run(on_the_floor(bodies), 6.0),
        right: Right::Near(600.0, 10.0, "mm"),
        measure: Box::new(|history| Ok(history.height(0) - 300.0)),
    }
}

fn person_on_crate() -> Trial {
    Trial {
        name: "person-on-crate",
        about: "the height of a 70 kg person's feet, after a jump on a crate of the default density",
        replay: run(on_the_floor([person([0.04, 1.4]), dynamic([0.0, 0.3, 0.0], cube(0.6))]), 5.0),
        right: Right::Near(600.0, 10.0, "mm"),
        measure: Box::new(|history| Ok(history.height(0) - 500.0 * PERSON_HEIGHT)),
    }
}

fn small_feet() -> Trial {
    let corners = [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]];
    let feet = corners[..2 * (N - 1)].iter().map(|&[x, z]| dynamic([x, 0.075, z], cube(0.15)));
    Trial {
        name: "small-feet",
        about: "the height of a 3 m cube's base, on loose feet of the same stuff",
        replay: run(on_the_floor([dynamic([0.0, 1.65, 0.0], cube(3.0))].into_iter().chain(feet)), 5.0),
        right: Right::Near(150.0, 10.0, "mm"),
        measure: Box::new(|history| Ok(history.height(0) - 1500.0)),
    }
}

fn person_at_wall() -> Trial {
    const SIDE: f32 = 0.8;
    const WALL: f32 = 3.0;
    let volume: f32 = [SIDE; N].iter().product();
    let bodies = [
        person([0.0; 2]),
        dynamic([1.0, SIDE / 2.0, 0.0], dense(1.0 / volume, cube(SIDE))),
        fixed([WALL + 0.5, 2.0, 0.0], cuboid([1.0, 4.0, 8.0])),
    ];
    let walk = |step| Push { step, body: 0, velocity: vector([5.0, 0.0, 0.0]) };
    Trial {
        name: "person-at-wall",
        about: "how far that person, driven at 5 m/s, gets into a 1 kg crate that is against a wall",
        replay: Replay { pushes: (0..3 * RATE).map(walk).collect(), ..run(on_the_floor(bodies), 3.0) },
        right: Right::AtMost(20.0, "mm"),
        measure: Box::new(|history| {
            let front = greatest(history.last(1).map(|motions| motions[0].position[0])) + PERSON_RADIUS;
            Ok(1000.0 * (front - (WALL - SIDE)))
        }),
    }
}

fn ram() -> Trial {
    let bodies = [
        moving([4.0, 0.0, 0.0], dynamic([-2.5, 0.0, 0.0], dense(20.0, cube(0.8)))),
        dynamic([-0.4, 0.0, 0.0], cube(0.8)),
        fixed([0.5, 0.0, 0.0], cuboid([1.0, 8.0, 8.0])),
    ];
    Trial {
        name: "ram",
        about: "the rebound of a box that rams one 20 times lighter against a wall, at 4 m/s",
        replay: run(weightless(bodies), 2.0),
        right: Right::AtMost(0.1, "m/s"),
        measure: Box::new(|history| Ok(length(history.end()[0].velocity))),
    }
}

fn dropped_stack() -> Trial {
    const COUNT: usize = 8;
    const SIDE: f32 = 0.75;
    const DROP: f32 = 1.5;
    let resting = |layer: usize| SIDE * (layer as f32 + 0.5);
    let boxes = (0..COUNT).map(|layer| dynamic([0.0, DROP + resting(layer), 0.0], cube(SIDE)));
    let landing = ((2.0 * DROP / GRAVITY).sqrt() * RATE as f32) as usize + 2;
    Trial {
        name: "dropped-stack",
        about: "how high the top of a stack of eight boxes rebounds, from a drop of 1.5 m",
        replay: run(on_the_floor(boxes), 3.0),
        right: Right::AtMost(20.0, "mm"),
        measure: Box::new(move |history| {
            let heights = history.steps[landing..].iter().map(|motions| motions[COUNT - 1].position[1]);
            Ok(1000.0 * (greatest(heights) - resting(COUNT - 1)))
        }),
    }
}

fn one_spot() -> Trial {
    Trial {
        name: "one-spot",
        about: "the greatest speed of 12 boxes that were spawned on one spot, once apart",
        replay: run(weightless(vec![dynamic([0.0; 3], cube(0.8)); 12]), 5.0),
        right: Right::AtMost(1.0, "m/s"),
        measure: Box::new(|history| {
            if history.final_overlap() > 20.0 { Err("not apart") } else { Ok(history.final_speed() / 1000.0) }
        }),
    }
}
