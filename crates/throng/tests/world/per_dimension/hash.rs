//! The state hash covers everything that affects later steps, and nothing else.

use std::collections::HashMap;

use throng::{AttractorId, BodyKind, Error, Method, ParticleId, Simd, Threads};

use super::{engine::Particle, *};

struct Sample {
    world: World,
    body: BodyId,
    collider: ColliderId,
    particle: ParticleId,
    attractor: AttractorId,
}

type Edit = fn(&mut Sample) -> Result<(), Error>;

fn hash_after(edit: Edit) -> u64 {
    let mut world = World::new();
    let (body, collider) = spawn(&mut world, Body::dynamic(), Collider::ball(0.5));
    let particle = world.spawn_particle(&Particle::new(0.1).position(xy(5.0, 0.0))).unwrap();
    let attractor = world.add_attractor(&Attractor::fading(xy(90.0, 0.0), 1.0, 2.0)).unwrap();
    step(&mut world);
    let mut sample = Sample { world, body, collider, particle, attractor };
    edit(&mut sample).unwrap();
    sample.world.state_hash()
}

#[test]
fn every_setting_and_property_changes_the_hash_at_once() {
    let edits: &[Edit] = &[
        |_| Ok(()),
        |s| s.world.set_gravity(xy(0.0, -1.0)),
        |s| s.world.set_substeps(5),
        |s| s.world.set_length_unit(2.0),
        |s| {
            s.world.set_sleep_allowed(false);
            Ok(())
        },
        |s| s.world.set_particle_substeps(5),
        |s| s.world.set_particle_friction(0.5),
        |s| s.world.set_particle_damping(0.5),
        |s| s.world.set_particle_restitution(0.5),
        |s| s.world.set_particle_impact_speed(Some(0.5)),
        |s| s.world.set_water_viscosity(0.5),
        |s| s.world.set_water_tension(0.5),
        |s| s.world.set_position(s.body, xy(1.0, 0.0)),
        |s| s.world.set_rotation(s.body, about_z(1.0)),
        |s| s.world.set_velocity(s.body, xy(1.0, 0.0)),
        |s| s.world.set_velocity(s.body, xy(-1.0, 0.0)),
        |s| s.world.set_velocity(s.body, xy(1e-45, 0.0)),
        |s| s.world.set_angular_velocity(s.body, angular_about_z(1.0)),
        |s| s.world.apply_force(s.body, xy(1.0, 0.0)),
        |s| s.world.apply_torque(s.body, angular_about_z(1.0)),
        |s| s.world.set_linear_damping(s.body, 1.0),
        |s| s.world.set_angular_damping(s.body, 1.0),
        |s| s.world.set_gravity_scale(s.body, 2.0),
        |s| s.world.set_mass(s.body, Some(2.0)),
        |s| s.world.set_rotation_locked(s.body, true),
        |s| s.world.set_bullet(s.body, true),
        |s| s.world.set_body_kind(s.body, BodyKind::Kinematic),
        |s| s.world.set_body_enabled(s.body, false),
        |s| s.world.wake(s.body),
        |s| s.world.spawn(&Body::fixed(), &[]).and_then(|body| s.world.despawn(body)),
        |s| s.world.add_collider(s.body, &trigger(1.0)).map(drop),
        |s| s.world.remove_collider(s.collider),
        |s| s.world.set_shape(s.collider, Shape::Ball { radius: 0.6 }),
        |s| s.world.set_shape(s.collider, Shape::Cuboid { half_extents: [0.5; N] }),
        |s| s.world.set_shape(s.collider, Shape::Capsule { a: [0.0; N], b: [1.0; N], radius: 0.5 }),
        |s| s.world.set_shape(s.collider, random_other_shape(&mut rng(1))),
        |s| s.world.set_shape(s.collider, random_other_shape(&mut rng(2))),
        |s| s.world.set_local_pose(s.collider, xy(1.0, 0.0), about_z(0.0)),
        |s| s.world.set_local_pose(s.collider, [0.0; N], about_z(1.0)),
        |s| s.world.set_density(s.collider, 2.0),
        |s| s.world.set_friction(s.collider, 0.5),
        |s| s.world.set_restitution(s.collider, 0.5),
        |s| s.world.set_trigger(s.collider, true),
        |s| s.world.set_swept(s.collider, true),
        |s| s.world.set_layers(s.collider, 2),
        |s| s.world.set_mask(s.collider, 2),
        |s| s.world.set_collider_enabled(s.collider, false),
        |s| s.world.set_particle_position(s.particle, [1.0; N]),
        |s| s.world.set_particle_velocity(s.particle, [1.0; N]),
        |s| s.world.set_particle_radius(s.particle, 0.2),
        |s| s.world.set_particle_mass(s.particle, 0.2),
        |s| s.world.set_particle_layers(s.particle, 2),
        |s| s.world.set_particle_mask(s.particle, 2),
        |s| s.world.set_attractor(s.attractor, &Attractor::fading(xy(91.0, 0.0), 1.0, 2.0)),
        |s| s.world.set_attractor(s.attractor, &Attractor::fading(xy(90.0, 0.0), 2.0, 1.0)),
        |s| s.world.set_attractor(s.attractor, &Attractor::inverse_square(xy(90.0, 0.0), 1.0, 2.0)),
        |s| s.world.remove_attractor(s.attractor),
    ];
    let mut seen = HashMap::new();
    for (number, &edit) in edits.iter().enumerate() {
        assert_eq!(seen.insert(hash_after(edit), number), None, "edit {number}");
    }
}

#[test]
fn edits_that_affect_no_result_leave_the_hash_unchanged() {
    let edits: &[Edit] = &[
        |s| s.world.set_velocity(s.body, [-0.0; N]),
        |s| s.world.set_angular_velocity(s.body, angular_about_z(-0.0)),
        |s| s.world.set_gravity([-0.0; N]),
        |s| s.world.set_particle_velocity(s.particle, [-0.0; N]),
        |s| s.world.set_body_data(s.body, 7).and(s.world.set_collider_data(s.collider, 7)),
        |s| s.world.set_particle_data(s.particle, 7),
        |s| {
            s.world.set_threads(Threads::single());
            s.world.set_simd(Simd::Baseline);
            s.world.set_method(Method::Brute);
            s.world.set_pair_limit(9);
            s.world.shrink_to_fit();
            Ok(())
        },
    ];
    for (number, &edit) in edits.iter().enumerate() {
        assert_eq!(hash_after(edit), hash_after(|_| Ok(())), "edit {number}");
    }
}

/// Objects lie on a lattice, so many coordinates are exactly zero. The largest world has enough contacts for
/// several solver tiles.
#[test]
#[ignore = "slow"]
fn the_sign_of_zero_does_not_affect_later_hashes() {
    let history = |sign_seed: u64, count: usize, seed: u64| {
        let signs = &mut rng(sign_seed);
        let rng = &mut rng(seed);
        let mut lattice = |rng: &mut Pcg32, extent: i32| -> [f32; N] {
            array::from_fn(|_| match rng.random_range(-extent..=extent) {
                0 if signs.random() => -0.0,
                whole => whole as f32 / 2.0,
            })
        };
        let mut world = World::new();
        world.set_gravity(lattice(rng, 1)).unwrap();
        let extent = (libm::powf(count as f32, 1.0 / N as f32) * N as f32 / 2.0) as i32;
        for index in 0..count {
            let kind = if index % 9 == 0 { BodyKind::Static } else { BodyKind::Dynamic };
            let velocity = lattice(rng, i32::from(kind == BodyKind::Dynamic));
            let body = Body::new(kind).position(lattice(rng, extent)).velocity(velocity);
            let collider = Collider::new(random_shape(rng)).offset(lattice(rng, 1)).trigger(index % 7 == 3);
            spawn(&mut world, body, collider);
            if index < 600 {
                let particle = Particle::new(0.2).position(lattice(rng, extent)).velocity(lattice(rng, 1));
                world.spawn_particle(&particle).unwrap();
            }
        }
        let hashes: Vec<_> = (0..6).map(|_| (step(&mut world), world.state_hash())).collect();
        assert!(count < 6000 || world.stats().contacts > 4096, "{} contacts", world.stats().contacts);
        hashes
    };
    for (count, seed) in (0..200).map(|seed| (2 + seed as usize % 20, seed)).chain([(6000, 1)]) {
        assert_eq!(history(1, count, seed), history(2, count, seed), "{count} bodies, seed {seed}");
    }
}
