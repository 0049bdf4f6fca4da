//! The choice of index changes nothing but the speed.

use std::{
    ops::ControlFlow,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use throng::{Aabb, Candidates, Error, Method, SpatialIndex, Tuning};

use super::*;

/// A custom index that reports every pair, with the higher index first.
struct Backwards;

impl SpatialIndex<N> for Backwards {
    fn find(&mut self, boxes: &[Aabb<N>], pairs: &mut Candidates<'_, N>) -> ControlFlow<()> {
        (0..boxes.len() as u32).rev().try_for_each(|a| (0..a).try_for_each(|b| pairs.add(a, b)))
    }
}

/// Spawns and removes triggers and solids, in layers that need several searches. Returns the hash after each
/// step.
fn history(mut before_step: impl FnMut(usize, &mut World)) -> Vec<u64> {
    let mut world = World::new();
    let rng = &mut rng(11);
    let mut add = |world: &mut World, number: usize| {
        let body = if number.is_multiple_of(7) {
            Body::fixed()
        } else {
            Body::dynamic().velocity(random_vector(rng, 3.0))
        };
        let [layers, mask]: [u32; 2] = [[1, 6], [2, 1], [4, 5]][number % 3];
        let collider =
            Collider::new(random_shape(rng)).trigger(number.is_multiple_of(2)).layers(layers).mask(mask);
        spawn(world, body.position(random_vector(rng, [6.0, 3.0][N - 2])), collider).0
    };
    let mut bodies: Vec<BodyId> = (0..450).map(|number| add(&mut world, number)).collect();
    let mut enters = 0;
    let hashes = Vec::from_iter((0..60).map(|frame| {
        if frame % 3 == 0 {
            world.despawn(bodies.swap_remove(frame)).unwrap();
            bodies.push(add(&mut world, frame / 3));
        }
        before_step(frame, &mut world);
        enters += step(&mut world)[0];
        world.state_hash()
    }));
    assert!(enters > 50);
    hashes
}

#[test]
fn every_index_gives_the_same_history() {
    let expected = history(|_, _| {});
    for &method in Method::ALL {
        assert!(history(|_, world| world.set_method(method)) == expected, "{method:?}");
    }
    let created: Arc<AtomicUsize> = Arc::default();
    let custom = |frame: usize, world: &mut World| {
        let created = created.clone();
        if frame == 0 {
            world.set_index(move || (created.fetch_add(1, Relaxed), Backwards).1);
        }
    };
    assert!(history(custom) == expected);
    assert!((3..60).contains(&created.load(Relaxed)), "{created:?} made, not one for each search");
    let keep_switching = |frame: usize, world: &mut World| match frame % 6 {
        0 => world.set_method(Method::ALL[frame / 6]),
        2 => world.set_tuning(Tuning::new().capacity(frame as u32).cell_size(frame as f32)).unwrap(),
        3 => world.shrink_to_fit(),
        5 => world.set_index(|| Backwards),
        _ => {}
    };
    assert!(history(keep_switching) == expected);
}

#[test]
fn cells_are_those_of_the_last_step() {
    let mut world = World::new();
    let bodies = Vec::from_iter(
        (0..10)
            .map(|i| spawn(&mut world, Body::kinematic().position(xy(i as f32 * 3.0, 0.0)), trigger(1.0)).0),
    );
    let cells_after_step = |world: &mut World| {
        let mut count = 0;
        step(world);
        world.for_each_cell(|_| count += 1);
        count
    };
    assert_eq!(cells_after_step(&mut world), 0);
    world.set_method(Method::Bvh);
    assert_eq!(cells_after_step(&mut world), 19);
    world.despawn_many(&bodies).unwrap();
    assert_eq!(cells_after_step(&mut world), 0);
}

#[test]
fn a_faulty_index_or_parameter_is_an_error_that_the_world_survives() {
    struct OffByOne;
    impl SpatialIndex<N> for OffByOne {
        fn find(&mut self, boxes: &[Aabb<N>], pairs: &mut Candidates<'_, N>) -> ControlFlow<()> {
            pairs.add(0, boxes.len() as u32)
        }
    }
    let mut world = World::new();
    (0..2).for_each(|_| _ = spawn(&mut world, Body::kinematic(), trigger(1.0)));
    let refusal = world.set_tuning(Tuning::new().cell_size(-1.0)).unwrap_err();
    assert!(matches!(refusal, Error::OutOfRange { what: "cell size", .. }));
    world.set_index(|| OffByOne);
    let error = world.step(DT).unwrap_err();
    assert!(matches!(error, Error::IndexFailed { .. }) && error.to_string().contains("named box 2"));
    world.set_method(Method::Grid);
    assert_eq!(step(&mut world)[0], 1);
}
