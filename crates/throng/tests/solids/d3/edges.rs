//! Poses that random sampling almost never produces: parallel or nearly parallel edges, crossed edges, and
//! deep overlaps.

use super::*;

/// Angles between two edges, in radians.
const ANGLES: [f64; 7] = [0.0, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1];

/// Returns a shape whose top is a straight ridge along x, its rotation about x, and a point on the ridge.
fn ridged(rng: &mut Pcg32, is_capsule: bool) -> (Shape, DQuat, DVec3) {
    let [x, y, z]: [f32; 3] = [0; 3].map(|_| rng.random_range(0.2..1.0));
    let along: f64 = (x * rng.random_range(-1.0..1.0)).into();
    if is_capsule {
        let capsule = Shape::Capsule { a: [-x, 0.0, 0.0], b: [x, 0.0, 0.0], radius: y / 2.0 };
        return (capsule, DQuat::IDENTITY, DVec3::new(along, (y / 2.0).into(), 0.0));
    }
    // Without a roll, the whole top face is level.
    let roll = DQuat::from_rotation_x(if rng.random_bool(0.3) { 0.0 } else { rng.random_range(-1.5..0.0) });
    (Shape::Cuboid { half_extents: [x, y, z] }, roll, roll * DVec3::new(along, y.into(), z.into()))
}

/// Two shapes whose ridges face each other `separation` apart, with the upper one rotated by `skew`. Also
/// returns the direction from the lower shape to the upper.
fn facing(rng: &mut Pcg32, round: usize, skew: DQuat, separation: f64) -> (ShapePair, DVec3) {
    let [(lower, roll, top), (upper, upper_roll, bottom)] = [1, 2].map(|bit| ridged(rng, round & bit != 0));
    let flip = skew * DQuat::from_xyzw(1.0, 0.0, 0.0, 0.0);
    let frame = if round & 4 == 0 { DQuat::IDENTITY } else { random_tilt(rng) };
    let shapes = [(lower, rotation(frame * roll)), (upper, rotation(frame * flip * upper_roll))];
    (ShapePair::new(shapes, narrow(frame * (top + separation * DVec3::Y - flip * bottom))), frame * DVec3::Y)
}

fn nearly_parallel(rng: &mut Pcg32, round: usize, separation: f64) -> (ShapePair, DVec3) {
    let axis = [DVec3::Y, DVec3::Z, widen(random_direction(rng))][rng.random_range(0..3)];
    facing(rng, round, DQuat::from_axis_angle(axis.normalize(), ANGLES[round % ANGLES.len()]), separation)
}

fn crossed(rng: &mut Pcg32, round: usize, separation: f64) -> (ShapePair, DVec3) {
    let angle = if rng.random_bool(0.2) { TAU / 4.0 } else { rng.random_range(0.1..3.0) };
    facing(rng, round, DQuat::from_rotation_y(angle), separation)
}

/// Runs one kind of check on many poses, at separations that suit the check.
fn check_poses(seed: u64, pose: fn(&mut Pcg32, usize, f64) -> (ShapePair, DVec3), check: Check) {
    let rng = &mut rng(seed);
    let mut met = 0;
    for round in 0..1680 {
        let separation: f64 = match check {
            Check::Contact | Check::Trigger => {
                rng.random_range(-0.1..0.05) * [1.0, 0.02][rng.random_range(0..2)]
            }
            Check::PushOut => rng.random_range(-0.2..-0.01),
            Check::Path | Check::Queries => rng.random_range(-0.05..0.5),
        };
        let (shape_pair, up) = pose(rng, round, separation);
        let stray: f64 = [0.0, 0.6][rng.random_range(0..2)];
        let translation = narrow(stray * widen(random_vector(rng, 1.0)) - 0.5 * up);
        met += usize::from(match check {
            Check::Contact => shape_pair.check_contact(),
            Check::PushOut => shape_pair.check_push_out(),
            Check::Trigger => shape_pair.check_trigger(),
            Check::Path => shape_pair.check_path(translation) == Some(true),
            Check::Queries => shape_pair.check_queries(translation) == Some(true),
        });
    }
    assert!(met > 600, "{met}");
}

#[derive(Clone, Copy)]
enum Check {
    Contact,
    PushOut,
    Trigger,
    Path,
    Queries,
}

fn check_edges(check: Check) {
    check_poses(1, crossed, check);
    check_poses(2, nearly_parallel, check);
}

#[test]
fn crossed_and_parallel_edges_touch_along_the_axis_of_least_penetration() {
    check_edges(Check::Contact);
}

#[test]
fn overlapping_edges_are_pushed_out_by_their_depth() {
    check_edges(Check::PushOut);
}

#[test]
fn crossed_and_parallel_edges_overlap_as_triggers() {
    check_edges(Check::Trigger);
}

#[test]
fn edges_collide_exactly_if_their_paths_meet() {
    check_edges(Check::Path);
}

#[test]
fn casts_and_overlap_queries_find_crossed_and_parallel_edges() {
    check_edges(Check::Queries);
}

#[test]
fn deeply_overlapping_shapes_touch_along_the_axis_of_least_penetration() {
    let rng = &mut rng(3);
    for round in 0..3000 {
        let turn = random_rotation(rng);
        let size: f32 = [1.0, 0.1][round % 2];
        let other_turn = if round % 5 == 0 { turn } else { random_rotation(rng) };
        let mut shapes = [(random_shape(rng, 1.0), turn), (random_shape(rng, size), other_turn)];
        shapes.rotate_left(rng.random_range(0..2));
        let position = random_vector(rng, 0.02).map(|part| part * [0.0, 1e-4, 0.5][round % 3]);
        let is_deep = Hull::new(&shapes[0].0, [0.0; 3], shapes[0].1).separation(&Hull::new(
            &shapes[1].0,
            position,
            shapes[1].1,
        )) < -0.006;
        assert!(ShapePair::new(shapes, position).check_contact() || !is_deep);
    }
}

#[test]
fn capsules_whose_axes_cross_or_coincide_separate_sideways() {
    let rng = &mut rng(4);
    let rod = Shape::Capsule { a: [-1.0, 0.0, 0.0], b: [1.0, 0.0, 0.0], radius: 0.1 };
    for (angle, round) in
        ANGLES.into_iter().chain([1.0, TAU / 4.0]).flat_map(|angle| (0..20).map(move |round| (angle, round)))
    {
        let frame = if round < 2 { DQuat::IDENTITY } else { random_tilt(rng) };
        let shape_pair = || {
            let turns = [frame, frame * DQuat::from_rotation_y(angle)];
            ShapePair::new(
                turns.map(|turn| (rod.clone(), rotation(turn))),
                rotated(frame, xy([0.0, 0.5][round % 2], 0.0)),
            )
        };
        assert!(shape_pair().check_contact() && shape_pair().check_push_out());
    }
}

#[test]
fn a_capsule_cast_at_one_degree_gets_the_normal_of_a_wall_that_faces_any_way() {
    let rng = &mut rng(5);
    let (sin, cos) = libm::sincosf(PI / 180.0);
    let capsule = Shape::Capsule { a: [-0.5, 0.0, 0.0], b: [0.5, 0.0, 0.0], radius: 0.25 };
    for angle in ANGLES.into_iter().chain([1.0, TAU / 4.0]).cycle().take(180) {
        let mut world = World::new();
        let frame = random_tilt(rng);
        spawn(&mut world, Body::fixed().rotation(rotation(frame)), Collider::cuboid([50.0, 1.0, 50.0]));
        let turn = rotation(frame * random_yaw(rng) * DQuat::from_rotation_z(angle));
        let [start, direction] = [xy(0.0, 2.0), xy(cos, -sin)].map(|vector| rotated(frame, vector));
        let hit =
            world.cast_shape(&capsule, start, turn, direction, 100.0, QueryFilter::new()).unwrap().unwrap();
        assert_close(widen(hit.normal), frame * DVec3::Y, 1e-4);
        assert_near(hit.distance, (0.75 - 0.5 * libm::sin(angle)) / f64::from(sin), 1e-4);
    }
}
