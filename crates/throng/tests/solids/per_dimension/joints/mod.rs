//! Joints, and the figures that the tests build from them.

mod bad_input;
mod chains;
mod contacts;
mod drives;
mod edits;
mod forces;
mod limits;
mod piles;
mod swings;

use super::*;

pub const LINK_LENGTH: f32 = 0.25;

/// A hinge, and a joint that in 3D is free to turn every way.
pub const PINS: [fn(BodyId, BodyId) -> Joint; 2] = [Joint::revolute, Joint::spherical];

/// A static body without a collider, at the origin.
pub fn ground(world: &mut World) -> BodyId {
    world.spawn(&Body::fixed(), &[]).unwrap()
}

pub fn join(world: &mut World, joint: Joint) -> JointId {
    world.add_joint(&joint).unwrap()
}

/// A chain of 1 kg links from `start` along the unit vector `along`, with its first link pinned to `first`.
pub fn chain(
    world: &mut World,
    first: BodyId,
    [start, along]: [DVec3; 2],
    count: usize,
    pin: fn(BodyId, BodyId) -> Joint,
) -> Vec<BodyId> {
    let at = |links: f64| narrow(start + along * links * f64::from(LINK_LENGTH));
    let turn = about_z(libm::atan2(along.y, along.x) as f32);
    let mut links: Vec<BodyId> = Vec::new();
    for index in 0..count {
        let body = body_at_point(at(index as f64 + 0.5)).rotation(turn).mass(1.0);
        let link = spawn(world, body, Collider::cuboid(xyz(LINK_LENGTH / 2.0, 0.025, 0.025)));
        join(world, pin(links.last().copied().unwrap_or(first), link).anchor(at(index as f64)));
        links.push(link);
    }
    links
}

/// Such a chain from the origin, with a ball of this `mass` at its end. Returns the ball.
pub fn loaded_chain(
    world: &mut World,
    along: DVec3,
    count: usize,
    mass: f32,
    pin: fn(BodyId, BodyId) -> Joint,
) -> BodyId {
    let top = ground(world);
    let links = chain(world, top, [DVec3::ZERO, along], count, pin);
    let end = along * count as f64 * f64::from(LINK_LENGTH);
    let load = spawn(world, body_at_point(narrow(end + along * 0.25)).mass(mass), Collider::ball(0.25));
    join(world, pin(links[count - 1], load).anchor(narrow(end)));
    load
}

/// A figure of eleven capsules that stands at `feet`, with this friction in its joints.
pub fn ragdoll(world: &mut World, feet: DVec3, turn: f32, friction: f32) -> Vec<BodyId> {
    // Each bone has its parent, the height of its joint and of its far end, its side and its radius.
    let bones: [(usize, f32, f32, f32, f32); 11] = [
        (0, 0.95, 1.1, 0.0, 0.11),
        (0, 1.15, 1.42, 0.0, 0.12),
        (1, 1.56, 1.72, 0.0, 0.09),
        (0, 0.88, 0.52, -0.1, 0.065),
        (3, 0.48, 0.06, -0.1, 0.055),
        (0, 0.88, 0.52, 0.1, 0.065),
        (5, 0.48, 0.06, 0.1, 0.055),
        (1, 1.45, 1.2, -0.24, 0.05),
        (7, 1.16, 0.9, -0.24, 0.045),
        (1, 1.45, 1.2, 0.24, 0.05),
        (9, 1.16, 0.9, 0.24, 0.045),
    ];
    let at = |x: f32, y: f32| narrow(feet + DQuat::from_rotation_z(turn.into()) * widen(xy(x, y)));
    let mut bodies: Vec<BodyId> = Vec::new();
    for (index, (parent, from, to, x, radius)) in bones.into_iter().enumerate() {
        let half = 0.5 * (to - from).abs();
        let capsule =
            Collider::capsule(xy(0.0, -half), xy(0.0, half), radius).density(by_dimension(150.0, 1000.0));
        bodies.push(spawn(world, body_at_point(at(x, 0.5 * (from + to))).rotation(about_z(turn)), capsule));
        if index > 0 {
            let joint = match index {
                4 | 6 | 8 | 10 => Joint::revolute(bodies[parent], bodies[index]).limits(-2.0, 0.1),
                _ => with_cone(Joint::spherical(bodies[parent], bodies[index]).local_axis(xy(0.0, 1.0)), 0.8)
                    .limits(-0.6, 0.6),
            };
            join(world, joint.anchor(at(x, from)).friction(friction));
        }
    }
    bodies
}

/// The distance between a joint's anchors.
pub fn gap(world: &World, joint: JointId) -> f64 {
    let [a, b] = world.joint_anchors(joint).unwrap();
    widen(a).distance(widen(b))
}

pub fn total_gap(world: &World) -> f64 {
    world.joints().map(|joint| gap(world, joint)).sum()
}

pub fn widest_gap(world: &World) -> f64 {
    world.joints().map(|joint| gap(world, joint)).max_by(f64::total_cmp).unwrap()
}

/// The kinetic energy plus the potential energy above y = 0.
///
/// A world's velocities are those of the middle of the last sub-step, so the heights are taken there too.
pub fn energy(world: &World) -> f64 {
    let half_substep = f64::from(DT) / f64::from(2 * world.substeps());
    let potential = |body: BodyId| {
        let center = widen(world.center_of_mass(body).unwrap()) - velocity(world, body) * half_substep;
        -f64::from(world.mass(body).unwrap()) * widen(world.gravity()).dot(center)
    };
    let dynamic = world.bodies().filter(|&body| world.body_kind(body) == Ok(BodyKind::Dynamic));
    kinetic_energy(world) + dynamic.map(potential).sum::<f64>()
}

/// The greatest of a `measure` after each of so many steps.
pub fn peak(world: &mut World, steps: usize, mut measure: impl FnMut(&World) -> f64) -> f64 {
    let values = (0..steps).map(|_| {
        world.step(DT).unwrap();
        measure(world)
    });
    let peak = values.max_by(f64::total_cmp).unwrap();
    world.validate().unwrap();
    peak
}

/// Makes the joints of a `body` be solved directly, by hanging a negligible chain from it.
pub fn make_direct(world: &mut World, body: BodyId) {
    let center = world.center_of_mass(body).unwrap();
    let speck = Body::dynamic().position(center).mass(1e-5).gravity_scale(0.0);
    let specks = [speck.clone(), speck]
        .map(|speck| world.spawn(&speck.velocity(world.velocity(body).unwrap()), &[]).unwrap());
    join(world, Joint::spherical(body, specks[0]));
    join(world, Joint::spherical(specks[0], specks[1]));
}

/// Runs a `test` with its joint in the wide solver, and then in the direct one. The test passes the joint's
/// body to the function that it is given.
pub fn in_both_solvers(test: impl Fn(&dyn Fn(&mut World, BodyId))) {
    test(&|_, _| println!("in the wide solver"));
    test(&|world, body| {
        println!("in the direct solver");
        make_direct(world, body);
    });
}

#[track_caller]
pub fn assert_below(value: f64, bound: f64) {
    assert!(value < bound, "{value} is not below {bound}");
}
