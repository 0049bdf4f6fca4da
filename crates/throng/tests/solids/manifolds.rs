//! Contacts between every two kinds of shape, against the slow reference.

use glam::DVec2;

use super::{
    geometry::{Solid, widen},
    *,
};

/// A static shape at the origin and a dynamic one near it, for each pairing many times.
fn pairings(seed: u64, mut check: impl FnMut(&mut Pcg32, &mut World, BodyId, [Solid; 2])) {
    let rng: &mut Pcg32 = &mut rng(seed);
    for round in 0..u32::from(KINDS * KINDS) * 150 {
        let mut world = World::new();
        let [first, second]: [BodyId; 2] =
            [(Body::fixed(), 1), (Body::dynamic().position(random_vector(rng, 1.5)), KINDS)].map(
                |(body, period)| {
                    let shape: Shape =
                        shape_of_kind(rng, (round / u32::from(period) % u32::from(KINDS)) as u8, 1.0);
                    spawn(
                        &mut world,
                        body.rotation(rng.random_range(-PI..PI)).rotation_locked(true),
                        Collider::new(shape).friction(0.0),
                    )
                },
            );
        let solids: [Solid; 2] = [first, second].map(|body| Solid::of(&world, collider_of(&world, body)));
        check(rng, &mut world, second, solids);
    }
}

#[test]
fn overlapping_shapes_touch_along_the_shortest_way_out() {
    let mut touching: usize = 0;
    pairings(1, |_, world, _, [first, second]| {
        world.step(0.0).unwrap();
        let (gap, found): (f64, Option<Collision>) = (first.gap(&second), world.collision_enters().next());
        if !(-0.006..0.0052).contains(&gap) {
            assert_eq!(found.is_some(), gap < 0.0, "{gap} {first:?} {second:?}");
        }
        if let Some(Collision { normal, point, .. }) = found {
            touching += 1;
            assert_within(widen(normal).length(), 1.0, 1e-5);
            assert_within(first.gap_along(&second, widen(normal)), gap, 2e-4);
            for solid in [&first, &second] {
                assert!(
                    solid.gap(&Solid::point(point)) < 0.006 + gap.abs(),
                    "{gap} {point:?} {first:?} {second:?}"
                );
            }
        }
    });
    assert!(touching > 1500, "{touching}");
}

#[test]
fn an_overlap_is_undone_by_its_depth() {
    pairings(2, |_, world, body, [first, second]| {
        let (gap, start): (f64, DVec2) = (first.gap(&second), widen(world.position(body).unwrap()));
        if (-0.3..-0.01).contains(&gap) {
            run(world, 50);
            assert_within(widen(world.position(body).unwrap()).distance(start), -gap, 0.006);
            assert!(speed(world, body) < 1e-3);
        }
    });
}

#[test]
fn a_moving_shape_collides_exactly_if_its_path_meets_the_other() {
    let mut counts: [usize; 2] = [0; 2];
    pairings(3, |rng, world, body, [first, second]| {
        let way: [f32; 2] = random_vector(rng, 1.0);
        let (least, share) = first.meet(&second, widen(way));
        if first.gap(&second) < 0.03 || (-0.02..0.006).contains(&least) {
            return;
        }
        world.set_bullet(body, true).unwrap();
        world.set_velocity(body, way.map(|part| part / DT)).unwrap();
        assert_eq!(step(world)[0], usize::from(share.is_some()), "{least} {way:?} {first:?} {second:?}");
        counts[usize::from(share.is_some())] += 1;
        match world.collision_enters().next() {
            Some(Collision { point, .. }) => {
                assert_within(first.gap(&Solid::point(point)), 0.0, 0.01);
                assert!(first.gap(&Solid::of(world, collider_of(world, body))) > -0.006);
            }
            None => assert_eq!(world.velocity(body).unwrap(), way.map(|part| part / DT)),
        }
    });
    assert!(counts.iter().all(|&count| count > 300), "{counts:?}");
}

#[test]
fn every_pairing_overlaps_as_triggers_too() {
    pairings(4, |_, world, body, [first, second]| {
        world.set_trigger(collider_of(world, body), true).unwrap();
        assert_eq!(step(world), [0; 3]);
        if first.gap(&second).abs() > 1e-5 {
            assert_eq!(
                world.trigger_enters().len(),
                usize::from(first.gap(&second) < 0.0),
                "{first:?} {second:?}"
            );
        }
    });
}

#[test]
fn shapes_in_one_line_meet_end_to_end() {
    for radius in [1e-3, 0.25] {
        let (mut world, rod) = (World::new(), Collider::capsule([-1.0, 0.0], [1.0, 0.0], radius));
        spawn(&mut world, Body::fixed(), rod.clone());
        let body: BodyId = spawn(&mut world, at(3.0, 0.0).velocity([-2.0, 0.0]), rod);
        run(&mut world, 60);
        assert_within(world.position(body).unwrap()[0], 2.0 + 2.0 * radius, 2e-3);
    }
}
