//! Applies random edits and checks the trigger events against a naive model, under every setting.

use std::collections::BTreeSet;

use throng::{BodyKind, Method, Simd, Threads, TriggerEvent};

use super::*;

type Overlap = (ColliderId, ColliderId);

const KINDS: [BodyKind; 3] = [BodyKind::Static, BodyKind::Kinematic, BodyKind::Dynamic];

/// The parameters of a run.
#[derive(Clone, Copy)]
struct Scenario {
    bodies: usize,
    /// The chance that a body is static.
    static_probability: f64,
    /// How many different layers and masks there are.
    filters: u32,
    steps: usize,
}

impl Scenario {
    fn extent(&self) -> f32 {
        libm::powf(self.bodies as f32 * 3.0, 1.0 / N as f32) / 2.0
    }

    fn filter(&self, rng: &mut Pcg32) -> u32 {
        rng.random_range(1..=self.filters)
    }

    fn collider(&self, rng: &mut Pcg32) -> Collider {
        let collider = Collider::new(random_shape(rng)).trigger(rng.random_bool(0.6)).user_data(rng.random());
        let collider = collider.layers(self.filter(rng)).mask(self.filter(rng));
        if rng.random() {
            collider
        } else {
            collider.offset(random_vector(rng, 1.0)).rotation(random_rotation(rng))
        }
    }

    fn spawn(&self, world: &mut World, rng: &mut Pcg32) -> BodyId {
        let body = match rng.random_bool(self.static_probability) {
            true => Body::fixed(),
            false => Body::new(KINDS[rng.random_range(1..3)])
                .velocity(random_vector(rng, 8.0))
                .angular_velocity(random_angular_velocity(rng)),
        };
        let colliders: Vec<Collider> = match rng.random_range(0..200) {
            0 => vec![self.collider(rng); 40],
            1..20 if self.filters > 1 => (0..rng.random_range(0..4)).map(|_| self.collider(rng)).collect(),
            _ => vec![self.collider(rng)],
        };
        world
            .spawn(&body.position(random_vector(rng, self.extent())).user_data(rng.random()), &colliders)
            .unwrap()
    }

    fn edit(
        &self,
        world: &mut World,
        bodies: &mut Vec<BodyId>,
        rng: &mut Pcg32,
    ) -> Result<(), throng::Error> {
        let index: usize = rng.random_range(0..bodies.len());
        let body = bodies[index];
        let collider = world.colliders_of(body)?.last();
        match (rng.random_range(0..16), collider) {
            (0 | 1, _) => world.despawn(body).map(|()| bodies[index] = self.spawn(world, rng)),
            _ if rng.random_bool(0.02) => {
                bodies.push(self.spawn(world, rng));
                Ok(())
            }
            (2, _) => world.set_position(body, random_vector(rng, self.extent())),
            (3, _) => world.set_rotation(body, random_rotation(rng)),
            (4, _) => world.set_body_kind(
                body,
                KINDS[if rng.random_bool(self.static_probability) { 0 } else { rng.random_range(1..3) }],
            ),
            (5, _) => world.set_body_enabled(body, rng.random_bool(0.7)),
            (6, _) => world.apply_impulse_at(body, random_vector(rng, 1.0), world.position(body)?),
            (7, _) | (_, None) => world.add_collider(body, &self.collider(rng)).map(drop),
            (8, Some(collider)) => world.remove_collider(collider),
            (9, Some(collider)) => world.set_shape(collider, random_shape(rng)),
            (10, Some(collider)) => {
                world.set_local_pose(collider, random_vector(rng, 1.0), random_rotation(rng))
            }
            (11, Some(collider)) => world.set_trigger(collider, rng.random()),
            (12, Some(collider)) => world.set_layers(collider, self.filter(rng)),
            (13, Some(collider)) => world.set_mask(collider, self.filter(rng)),
            (14, Some(collider)) => world.set_density(collider, rng.random_range(0.5..2.0)),
            (_, Some(collider)) => world.set_collider_enabled(collider, rng.random_bool(0.7)),
        }
    }

    /// Calls `check` after each step, and returns the hashes.
    fn run(&self, mut world: World, mut check: impl FnMut(&World)) -> Vec<u64> {
        let rng = &mut rng(self.bodies as u64);
        world.add_attractor(&Attractor::fading([0.0; N], 30.0, 4.0 * self.extent())).unwrap();
        let mut bodies: Vec<BodyId> = (0..self.bodies).map(|_| self.spawn(&mut world, rng)).collect();
        let one_step = |_| {
            for _ in 0..rng.random_range(0..3) * self.bodies / 8 {
                self.edit(&mut world, &mut bodies, rng).unwrap();
            }
            step(&mut world);
            check(&world);
            world.state_hash()
        };
        (0..self.steps).map(one_step).collect()
    }
}

/// Tests every collider against every other, by the documented rules. Where two are too close to touching for
/// the reference to decide, `reported` is trusted.
fn expected_overlaps(
    world: &World,
    reported: &BTreeSet<Overlap>,
) -> Result<BTreeSet<Overlap>, throng::Error> {
    let mut active = Vec::new();
    for body in world.bodies().filter(|&body| world.is_body_enabled(body) == Ok(true)) {
        let colliders =
            world.colliders_of(body)?.filter(|&collider| world.is_collider_enabled(collider) == Ok(true));
        active.extend(colliders.map(|collider| (collider, hull_of(world, collider))));
    }
    let mut overlaps = BTreeSet::new();
    for &(a, ref a_hull) in &active {
        for &(b, ref b_hull) in &active {
            let bodies = [world.body_of(a)?, world.body_of(b)?];
            if world.is_trigger(a)?
                && (!world.is_trigger(b)? || a.index() < b.index())
                && bodies[0] != bodies[1]
                && bodies.iter().any(|&body| world.body_kind(body) != Ok(BodyKind::Static))
                && world.layers(a)? & world.mask(b)? != 0
                && world.layers(b)? & world.mask(a)? != 0
                && a_hull.overlaps(b_hull).unwrap_or(reported.contains(&(a, b)))
            {
                overlaps.insert((a, b));
            }
        }
    }
    Ok(overlaps)
}

fn checked_overlaps(world: &World, events: impl ExactSizeIterator<Item = TriggerEvent>) -> Vec<Overlap> {
    let reported_len = events.len();
    let check = |event: &TriggerEvent| {
        for side in [event.trigger, event.other] {
            assert_eq!(side.removed, !world.contains_collider(side.collider));
            assert!(side.removed || world.body_of(side.collider) == Ok(side.body));
            assert!(
                side.removed
                    || (world.collider_data(side.collider), world.body_data(side.body))
                        == (Ok(side.collider_data), Ok(side.body_data))
            );
        }
    };
    let overlaps: Vec<Overlap> =
        events.inspect(check).map(|event| (event.trigger.collider, event.other.collider)).collect();
    assert_eq!(overlaps.len(), reported_len);
    overlaps
}

fn follows_the_model(scenario: Scenario) {
    let mut before: BTreeSet<Overlap> = BTreeSet::new();
    let mut exits = 0;
    scenario.run(World::new(), |world| {
        let entered = checked_overlaps(world, world.trigger_enters());
        let stayed = checked_overlaps(world, world.trigger_stays());
        let now: BTreeSet<Overlap> =
            expected_overlaps(world, &entered.iter().chain(&stayed).copied().collect()).unwrap();
        assert!(now.difference(&before).eq(&entered));
        assert!(now.intersection(&before).eq(&stayed));
        assert!(before.difference(&now).eq(&checked_overlaps(world, world.trigger_exits())));

        for collider in world.bodies().take(20).flat_map(|body| world.colliders_of(body).unwrap()) {
            let partners: BTreeSet<ColliderId> =
                world.overlapping(collider).unwrap().map(|side| side.collider).collect();
            let expected = now
                .iter()
                .filter_map(|&(a, b)| (a == collider).then_some(b).or((b == collider).then_some(a)));
            assert_eq!(partners, expected.collect());
        }
        exits += world.trigger_exits().len();
        before = now;
    });
    assert!(exits > 200, "{exits}");
}

#[test]
fn a_few_bodies_follow_the_model() {
    follows_the_model(Scenario { bodies: 24, static_probability: 0.3, filters: 3, steps: 300 });
}

#[test]
fn a_crowd_in_many_layers_follows_the_model() {
    follows_the_model(Scenario { bodies: 600, static_probability: 0.2, filters: 3, steps: 12 });
    follows_the_model(Scenario { bodies: 400, static_probability: 0.0, filters: 255, steps: 12 });
}

#[test]
fn a_crowd_in_one_layer_follows_the_model() {
    follows_the_model(Scenario { bodies: 500, static_probability: 0.0, filters: 1, steps: 12 });
}

#[test]
fn a_mostly_static_world_follows_the_model() {
    follows_the_model(Scenario { bodies: 450, static_probability: 0.9, filters: 3, steps: 40 });
}

#[test]
#[ignore = "slow"]
fn every_setting_gives_the_same_bits_as_brute_force() {
    let pools: Vec<Threads> = vec![
        Threads::single(),
        Threads::all(),
        #[cfg(feature = "parallel")]
        Threads::new(3).unwrap(),
        #[cfg(feature = "parallel")]
        Threads::new(8).unwrap(),
    ];
    for (bodies, static_probability, filters) in [(26_000, 0.1, 3), (125_000, 0.85, 1)] {
        let scenario = Scenario { bodies, static_probability, filters, steps: 4 };
        let mut oracle = World::new();
        // Brute force would take too long on the larger world, so a classic index stands in for it.
        oracle.set_method(if bodies < 50_000 { Method::Brute } else { Method::Bvh });
        let expected = scenario.run(oracle, |world| assert!(world.stats().overlaps > 5000));
        assert!(expected.windows(2).all(|hashes| hashes[0] != hashes[1]));
        for (threads, simd) in
            pools.iter().flat_map(|threads| [(threads, Simd::Auto), (threads, Simd::Baseline)])
        {
            let mut world = World::new();
            world.set_threads(threads.clone());
            world.set_simd(simd);
            let check = |world: &World| assert_eq!(world.stats().threads > 1, threads.count() > 1);
            assert_eq!(scenario.run(world, check), expected, "{threads:?} {simd:?}");
        }
    }
}
