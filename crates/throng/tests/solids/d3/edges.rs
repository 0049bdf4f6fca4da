//! The poses that random ones never hit: edges that are parallel or nearly so, edges that cross, and one shape
//! deep in another.

use super::*;

/// Between edges, in radians.
const ANGLES: [f64; 7] = [0.0, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1];

/// A shape with a straight ridge along x, how it is rolled about that, and a point of the ridge, which is its top.
fn ridged(rng: &mut Pcg32, is_capsule: bool) -> (Shape, DQuat, DVec3) {
    let [x, y, z]: [f32; 3] = [0; 3].map(|_| rng.random_range(0.2..1.0));
    let along: f64 = (x * rng.random_range(-1.0..1.0)).into();
    if is_capsule {
        let capsule: Shape = Shape::Capsule { a: [-x, 0.0, 0.0], b: [x, 0.0, 0.0], radius: y / 2.0 };
        return (capsule, DQuat::IDENTITY, DVec3::new(along, (y / 2.0).into(), 0.0));
    }
    // Without a roll, the whole top face is level.
    let roll: DQuat =
        DQuat::from_rotation_x(if rng.random_bool(0.3) { 0.0 } else { rng.random_range(-1.5..0.0) });
    (Shape::Cuboid { half_extents: [x, y, z] }, roll, roll * DVec3::new(along, y.into(), z.into()))
}

/// Two ridges that face each other across `gap`, the upper one turned by `skew`, and the way from the lower to it.
fn facing(rng: &mut Pcg32, round: usize, skew: DQuat, gap: f64) -> (Pairing, DVec3) {
    let [(lower, roll, top), (upper, upper_roll, bottom)] = [1, 2].map(|bit| ridged(rng, round & bit != 0));
    let flip: DQuat = skew * DQuat::from_xyzw(1.0, 0.0, 0.0, 0.0);
    let frame: DQuat = if round & 4 == 0 { DQuat::IDENTITY } else { random_tilt(rng) };
    let shapes: [(Shape, Rotation); 2] =
        [(lower, rotation(frame * roll)), (upper, rotation(frame * flip * upper_roll))];
    (Pairing::new(shapes, narrow(frame * (top + gap * DVec3::Y - flip * bottom))), frame * DVec3::Y)
}

fn nearly_parallel(rng: &mut Pcg32, round: usize, gap: f64) -> (Pairing, DVec3) {
    let axis: DVec3 = [DVec3::Y, DVec3::Z, widen(random_direction(rng))][rng.random_range(0..3)];
    facing(rng, round, DQuat::from_axis_angle(axis.normalize(), ANGLES[round % ANGLES.len()]), gap)
}

fn crossed(rng: &mut Pcg32, round: usize, gap: f64) -> (Pairing, DVec3) {
    let angle: f64 = if rng.random_bool(0.2) { TAU / 4.0 } else { rng.random_range(0.1..3.0) };
    facing(rng, round, DQuat::from_rotation_y(angle), gap)
}

/// Makes one kind of check on many poses, at gaps that suit it.
fn check_poses(seed: u64, pose: fn(&mut Pcg32, usize, f64) -> (Pairing, DVec3), check: Check) {
    let (rng, mut met): (&mut Pcg32, usize) = (&mut rng(seed), 0);
    for round in 0..1680 {
        let gap: f64 = match check {
            Check::Contact | Check::Trigger => {
                rng.random_range(-0.1..0.05) * [1.0, 0.02][rng.random_range(0..2)]
            }
            Check::Parting => rng.random_range(-0.2..-0.01),
            Check::Path | Check::Queries => rng.random_range(-0.05..0.5),
        };
        let (pairing, up): (Pairing, DVec3) = pose(rng, round, gap);
        let stray: f64 = [0.0, 0.6][rng.random_range(0..2)];
        let way: [f32; 3] = narrow(stray * widen(random_vector(rng, 1.0)) - 0.5 * up);
        met += usize::from(match check {
            Check::Contact => pairing.check_contact(),
            Check::Parting => pairing.check_parting(),
            Check::Trigger => pairing.check_trigger(),
            Check::Path => pairing.check_path(way) == Some(true),
            Check::Queries => pairing.check_queries(way) == Some(true),
        });
    }
    assert!(met > 600, "{met}");
}

#[derive(Clone, Copy)]
enum Check {
    Contact,
    Parting,
    Trigger,
    Path,
    Queries,
}

fn check_edges(check: Check) {
    check_poses(1, crossed, check);
    check_poses(2, nearly_parallel, check);
}

#[test]
fn crossed_and_parallel_edges_touch_along_the_shortest_way_out() {
    check_edges(Check::Contact);
}

#[test]
fn their_overlaps_are_undone_by_their_depth() {
    check_edges(Check::Parting);
}

#[test]
fn they_overlap_as_triggers() {
    check_edges(Check::Trigger);
}

#[test]
fn they_collide_exactly_if_their_paths_meet() {
    check_edges(Check::Path);
}

#[test]
fn casts_and_overlap_queries_find_them() {
    check_edges(Check::Queries);
}

#[test]
fn shapes_deep_in_each_other_touch_along_the_shortest_way_out() {
    let rng: &mut Pcg32 = &mut rng(3);
    for round in 0..3000 {
        let (turn, size): (Rotation, f32) = (random_rotation(rng), [1.0, 0.1][round % 2]);
        let other_turn: Rotation = if round % 5 == 0 { turn } else { random_rotation(rng) };
        let mut shapes: [(Shape, Rotation); 2] =
            [(random_shape(rng, 1.0), turn), (random_shape(rng, size), other_turn)];
        shapes.rotate_left(rng.random_range(0..2));
        let position: [f32; 3] = random_vector(rng, 0.02).map(|part| part * [0.0, 1e-4, 0.5][round % 3]);
        let is_deep: bool = Solid::new(&shapes[0].0, [0.0; 3], shapes[0].1).gap(&Solid::new(
            &shapes[1].0,
            position,
            shapes[1].1,
        )) < -0.006;
        assert!(Pairing::new(shapes, position).check_contact() || !is_deep);
    }
}

#[test]
fn capsules_whose_axes_cross_or_coincide_part_sideways() {
    let (rng, rod): (&mut Pcg32, Shape) =
        (&mut rng(4), Shape::Capsule { a: [-1.0, 0.0, 0.0], b: [1.0, 0.0, 0.0], radius: 0.1 });
    for (angle, round) in
        ANGLES.into_iter().chain([1.0, TAU / 4.0]).flat_map(|angle| (0..20).map(move |round| (angle, round)))
    {
        let frame: DQuat = if round < 2 { DQuat::IDENTITY } else { random_tilt(rng) };
        let pairing = || -> Pairing {
            let turns: [DQuat; 2] = [frame, frame * DQuat::from_rotation_y(angle)];
            Pairing::new(
                turns.map(|turn| (rod.clone(), rotation(turn))),
                turned(frame, xy([0.0, 0.5][round % 2], 0.0)),
            )
        };
        assert!(pairing().check_contact() && pairing().check_parting());
    }
}

#[test]
fn a_capsule_cast_at_one_degree_gets_the_normal_of_a_wall_that_faces_any_way() {
    let (rng, (sin, cos)): (&mut Pcg32, (f32, f32)) = (&mut rng(5), libm::sincosf(PI / 180.0));
    let capsule: Shape = Shape::Capsule { a: [-0.5, 0.0, 0.0], b: [0.5, 0.0, 0.0], radius: 0.25 };
    for angle in ANGLES.into_iter().chain([1.0, TAU / 4.0]).cycle().take(180) {
        let (mut world, frame): (World, DQuat) = (World::new(), random_tilt(rng));
        spawn(&mut world, Body::fixed().rotation(rotation(frame)), Collider::cuboid([50.0, 1.0, 50.0]));
        let turn: Rotation = rotation(frame * random_yaw(rng) * DQuat::from_rotation_z(angle));
        let [start, way]: [[f32; 3]; 2] = [xy(0.0, 2.0), xy(cos, -sin)].map(|vector| turned(frame, vector));
        let hit: Hit =
            world.cast_shape(&capsule, start, turn, way, 100.0, QueryFilter::new()).unwrap().unwrap();
        assert_close(widen(hit.normal), frame * DVec3::Y, 1e-4);
        assert_near(hit.distance, (0.75 - 0.5 * libm::sin(angle)) / f64::from(sin), 1e-4);
    }
}
