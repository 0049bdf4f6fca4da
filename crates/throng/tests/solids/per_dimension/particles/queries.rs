//! Queries and triggers, against brute force.

use std::collections::BTreeSet;

use super::*;

fn random_particle(rng: &mut Pcg32, extent: f32) -> Particle {
    let particle = Particle::new(0.3 / libm::powf(20.0, rng.random())).layers(rng.random_range(1..4));
    particle.position(random_vector(rng, extent)).velocity(random_vector(rng, 5.0)).user_data(rng.random())
}

fn random_live_particle(world: &World, rng: &mut Pcg32) -> ParticleId {
    world.particles().nth(rng.random_range(0..world.particle_count())).unwrap()
}

#[test]
fn queries_see_every_step_and_every_edit() {
    let rng = &mut rng(1);
    let mut world = World::new();
    let mut found = Vec::new();
    let extent: f32 = by_dimension(8.0, 3.0);
    let mut total = 0;
    world.particles_in_radius([0.0; N], 1.0, 1, &mut found).unwrap();
    world.spawn_particles(&(0..1000).map(|_| random_particle(rng, extent)).collect::<Vec<_>>()).unwrap();
    for round in 0..1500 {
        let particle = random_live_particle(&world, rng);
        match round % 5 {
            _ if round % 300 == 0 => world.step(DT),
            0 => world
                .spawn_particle(&random_particle(rng, if round == 1000 { 1e30 } else { extent }))
                .map(drop),
            1 => world.despawn_particle(particle),
            2 => world.set_particle_position(particle, random_vector(rng, extent)),
            3 => world.set_particle_radius(particle, rng.random_range(0.01..0.8)),
            _ => Ok(()),
        }
        .unwrap();
        let center = widen(random_vector(rng, extent));
        let mask: u32 = rng.random_range(1..4);
        let size: f32 = if round % 50 == 0 { 3e38 } else { rng.random_range(0.0..1.5) };
        let [min, max] = [-size, size].map(|side| narrow(center + widen(xyz(side, 0.2 * side, side))));
        let distance = |at: DVec3| {
            if round % 2 == 0 {
                at.distance(at.clamp(widen(min), widen(max)))
            } else {
                at.distance(center) - f64::from(size)
            }
        };
        if round % 2 == 0 {
            world.particles_in_box(min, max, mask, &mut found).unwrap();
        } else {
            world.particles_in_radius(narrow(center), size, mask, &mut found).unwrap();
        }
        let is_in = |&id: &ParticleId| {
            world.particle_layers(id).unwrap() & mask != 0
                && distance(particle_position(&world, id)) <= world.particle_radius(id).unwrap().into()
        };
        assert_eq!(
            found,
            Vec::from_iter(world.particles().filter(is_in).collect::<BTreeSet<_>>()),
            "round {round}"
        );
        total += found.len();
    }
    assert!(total > 20_000);
}

/// The engine searches from the triggers or from the particles, whichever are fewer, so both cases are
/// tested.
#[test]
fn triggers_hold_what_overlaps_them_and_every_enter_has_one_exit() {
    for (zones, particles) in [(12, 150), (90, 20)] {
        let rng = &mut rng(2);
        let mut world = World::new();
        let extent: f32 = by_dimension(3.0, 1.5);
        let zone = |world: &mut World, rng: &mut Pcg32| {
            let body = if rng.random() {
                Body::fixed()
            } else {
                Body::kinematic().velocity(random_vector(rng, 2.0))
            };
            let collider = Collider::new(random_shape(rng, 0.8)).trigger(true).mask(rng.random_range(1..4));
            spawn(world, body.position(random_vector(rng, extent)).rotation(random_rotation(rng)), collider)
        };
        let mut bodies: Vec<BodyId> = (0..zones).map(|_| zone(&mut world, rng)).collect();
        (0..particles).for_each(|_| _ = add_particle(&mut world, random_particle(rng, extent)));
        let mut held: BTreeSet<(ColliderId, ParticleId, u64)> = BTreeSet::new();
        let mut removals = 0;
        for step in 0..60 {
            for _ in 0..3 {
                world.despawn_particle(random_live_particle(&world, rng)).unwrap();
                add_particle(&mut world, random_particle(rng, extent));
            }
            world.despawn(bodies[step % zones]).unwrap();
            bodies[step % zones] = zone(&mut world, rng);
            let starts: Vec<_> = world.particles().map(|id| (id, particle_position(&world, id))).collect();
            world.step(if step % 7 == 0 { 0.0 } else { DT }).unwrap();
            for event in world.particle_exits() {
                assert!(held.remove(&(event.trigger.collider, event.particle, event.particle_data)));
                assert_eq!(event.particle_removed, !world.contains_particle(event.particle));
                assert_eq!(event.trigger.removed, !world.contains_collider(event.trigger.collider));
                removals += usize::from(event.particle_removed);
            }
            assert!(world.particle_enters().all(|event| held.insert((
                event.trigger.collider,
                event.particle,
                event.particle_data
            ))));
            let mut count = 0;
            for trigger in bodies.iter().map(|&body| collider_of(&world, body)) {
                let hull = Hull::of(&world, trigger);
                let inside = world.particles_in_trigger(trigger).unwrap().collect::<Vec<_>>();
                for &(id, start) in &starts {
                    let separation = hull.separation(&Hull::point(narrow(particle_position(&world, id))))
                        - f64::from(world.particle_radius(id).unwrap());
                    let is_in = separation < 0.0
                        && world.particle_layers(id).unwrap() & world.mask(trigger).unwrap() != 0;
                    // A particle that has gone farther than its radius may have passed through.
                    let travel = particle_position(&world, id).distance(start);
                    let may_have_passed = travel > f64::from(world.particle_radius(id).unwrap())
                        && (0.0..travel + 4.0 * f64::from(DT)).contains(&separation);
                    assert!(
                        separation.abs() < 1e-5 || may_have_passed || inside.contains(&id) == is_in,
                        "step {step}: {separation}"
                    );
                    assert_eq!(
                        held.contains(&(trigger, id, world.particle_data(id).unwrap())),
                        inside.contains(&id)
                    );
                }
                count += inside.len();
            }
            assert_eq!(count, held.len());
        }
        assert!(removals > 10);
    }
}

#[test]
fn a_swept_trigger_sees_the_particles_that_it_passes() {
    let mut world = World::new();
    let targets =
        [(2.0, 0.09), (3.0, 0.11), (4.0, 0.0)].map(|(x, y)| add_particle(&mut world, particle_at(xy(x, y))));
    spawn(
        &mut world,
        Body::kinematic().velocity(xy(300.0, 0.0)),
        Collider::ball(0.05).trigger(true).swept(true),
    );
    run(&mut world, 1);
    assert_eq!(
        world.particle_enters().map(|event| event.particle).collect::<Vec<_>>(),
        [targets[0], targets[2]]
    );
    run(&mut world, 1);
    assert_eq!((world.particle_enters().len(), world.particle_exits().len()), (0, 2));
}

#[test]
fn the_pair_limit_holds_back_the_events_and_loses_none() {
    let mut world = World::new();
    world.spawn_particles(&lattice(&mut rng(3), 100, 5, 0.0)).unwrap();
    spawn(&mut world, Body::fixed(), Collider::ball(10.0).trigger(true));
    world.set_pair_limit(99);
    assert!(matches!(world.step(DT), Err(Error::TooManyPairs { limit: 99, .. })));
    assert_eq!(world.particle_enters().len(), 0);
    world.set_pair_limit(100);
    run(&mut world, 1);
    assert_eq!(world.particle_enters().len(), 100);
}

#[test]
fn a_swept_trigger_hits_particles_in_order_of_time() {
    let mut world = World::new();
    // The shot's radius and a particle's add up to 0.1, so the particle that is 0.06 off the line is hit 0.08
    // before the shot passes it.
    let [far, near, aside, missed] = [xy(4.0, 0.0), xy(1.0, 0.0), xy(2.0, 0.06), xy(3.0, 0.11)]
        .map(|at| add_particle(&mut world, particle_at(at)));
    let shot = Collider::ball(0.05).trigger(true);
    spawn(&mut world, Body::kinematic().velocity(xy(300.0, 0.0)), shot.clone().swept(true));
    spawn(&mut world, Body::fixed().position(xy(3.0, 0.2)), shot);
    run(&mut world, 1);

    assert!(world.particle_enters().any(|event| event.particle == missed));
    let expected = [(near, 0.9, xy(-1.0, 0.0)), (aside, 1.92, xy(-0.8, -0.6)), (far, 3.9, xy(-1.0, 0.0))];
    assert_eq!(world.particle_hits().len(), expected.len());
    for (hit, (particle, distance, normal)) in world.particle_hits().zip(expected) {
        let point = particle_position(&world, particle) + widen(normal) * f64::from(RADIUS);
        assert!(hit.particle == particle && (hit.time * 300.0 - distance).abs() < 1e-5, "{hit:?}");
        assert!(
            widen(hit.normal).distance(widen(normal)) + widen(hit.point).distance(point) < 1e-5,
            "{hit:?}"
        );
    }
    run(&mut world, 1);
    assert_eq!(world.particle_hits().len(), 0);
}
