//! A fingerprint of all the state that decides the future, for finding where two runs part ways.
//!
//! Records are taken apart without `..`, so a new field does not compile until it is hashed here or set
//! aside with `_`. What is set aside is user data, a cache, or derived from what is hashed.

use super::{
    Bodies, BodyRecord, Colliders, Contact, Course, Filter, Material, Overlaps, Pack, Part, Particles, Probe,
    Reach, Roles, State, Zone, particles::octet,
};
use crate::{
    attractor::Pull,
    dimension::{Dimension, Pose},
    fingerprint::Fingerprint,
    outline::Outline,
};

impl<const N: usize, D: Dimension<N>> State<N, D> {
    pub fn hash(&self) -> u64 {
        let Self {
            gravity,
            substeps,
            tolerances,
            bodies,
            colliders,
            attractors,
            particles,
            overlaps,
            contacts,
            sleepers,
            given_masses,
            movers: _,
            stale_masses: _,
        } = self;
        let mut hash = Fingerprint::new(N as u64);
        hash.floats(*gravity);
        hash.word(*substeps);
        hash.floats(tolerances.unit);

        add_bodies(&mut hash, bodies);
        for &slot in bodies.slots.iter() {
            hash.optional(given_masses.get(slot));
            colliders.of(&bodies.pool[slot]).for_each(|collider| hash.word(collider));
        }
        add_colliders(&mut hash, colliders);
        add_particles(&mut hash, particles);
        attractors.add_to(&mut hash);
        for slot in attractors.live_slots() {
            let Pull { position, strength, radius, falloff } = attractors[slot];
            hash.pair(slot, falloff as u32);
            hash.floats(position);
            hash.floats([strength, radius]);
        }

        add_overlaps(&mut hash, overlaps);
        hash.floats(contacts.substep);
        hash.word(contacts.now().len() as u64);
        contacts.now().iter().for_each(|contact| add_contact(&mut hash, contact));
        sleepers.add_to(&mut hash, &bodies.slots[bodies.zones.rows(Zone::Sleeping)]);
        hash.finish()
    }
}

/// In order of row, on which the solver's tiles depend.
fn add_bodies<const N: usize, D: Dimension<N>>(hash: &mut Fingerprint, bodies: &Bodies<N, D>) {
    let Bodies { pool, slots, courses: _, packs: _, zones: _, eventful: _, bullets: _ } = bodies;
    pool.add_to(hash);
    for (row, &slot) in slots.iter().enumerate() {
        let BodyRecord {
            kind,
            enabled,
            asleep,
            locks: [x, y, z],
            bullet,
            collider_count,
            first_collider: _,
            user_data: _,
            mass_is_stale: _,
        } = pool[slot];
        hash.pair(slot, collider_count);
        hash.word(kind as u64);
        hash.flags([enabled, asleep, x, y, z, bullet]);

        let (Course { position, velocity, stillness, dynamic: _ }, lane) = bodies.course(row);
        hash.floats(position.get(lane));
        hash.floats(velocity.get(lane));
        let Pack {
            rotation,
            spin,
            lean,
            force,
            torque,
            damping,
            gravity_scale,
            center: _,
            inverse_mass: _,
            inverse_inertia: _,
        } = bodies.pack(row).0;
        hash.floats(rotation.get(lane));
        [spin, lean, torque].into_iter().for_each(|lanes| hash.floats(lanes.get(lane)));
        hash.floats(force.get(lane));
        hash.floats(damping.get(lane));
        hash.floats([gravity_scale.get(lane), stillness.get(lane)]);
    }
}

/// In order of slot, as no result depends on a collider's row.
fn add_colliders<const N: usize, D: Dimension<N>>(hash: &mut Fingerprint, colliders: &Colliders<N, D>) {
    let Colliders {
        pool,
        parts,
        probes,
        memberships,
        materials,
        given_densities,
        zones: _,
        owners: _,
        frames: _,
        boxes: _,
        tree: _,
        leaves: _,
        census: _,
        moving_layers: _,
        headcount: _,
        stirred: _,
        revision: _,
    } = colliders;
    pool.add_to(hash);
    for slot in pool.live_slots() {
        let row = pool.row(slot);
        let Part { shape, offset: Pose { position, rotation } } = &parts[row];
        add_shape(hash, D::outline(shape));
        hash.floats(*position);
        hash.floats(*rotation);

        let Filter { layers, mask, roles } = memberships[row].filter;
        hash.pair(layers, mask);
        hash.flags([
            roles.has(Roles::TRIGGER),
            roles.has(Roles::SWEPT),
            probes[row].has(Probe::<N>::DISABLED),
        ]);
        let Material { friction, restitution } = materials.get(slot);
        hash.floats([friction, restitution]);
        hash.optional(given_densities.get(slot));
    }
}

fn add_shape<const N: usize>(hash: &mut Fingerprint, shape: Outline<'_, N>) {
    match shape {
        Outline::Round { a, b, radius } => {
            hash.pair(0, 0);
            hash.floats(a);
            hash.floats(b);
            hash.floats(radius);
        }
        Outline::Cuboid { half_extents } => {
            hash.pair(1, 0);
            hash.floats(half_extents);
        }
        Outline::Polygon(vertices) => {
            hash.pair(2, vertices.len() as u32);
            vertices.iter().for_each(|&vertex| hash.floats(vertex));
        }
    }
}

/// In order of row, which is the order in which their contacts are summed.
fn add_particles<const N: usize>(hash: &mut Fingerprint, particles: &Particles<N>) {
    let Particles {
        pool,
        slots,
        velocities,
        shears,
        crowding,
        radii,
        sizes,
        masses,
        layers,
        masks,
        substeps,
        friction,
        damping,
        stiff_substep,
        closing_speed,
        partings,
        has_newcomers,
        is_growing,
        overlaps,
        places: _,
        index: _,
    } = particles;
    pool.add_to(hash);
    hash.pair(*substeps, *partings);
    hash.floats([*friction, *damping, *stiff_substep, *closing_speed]);
    hash.flags([*has_newcomers, *is_growing]);
    for (row, (&slot, &position)) in slots.iter().zip(particles.positions()).enumerate() {
        hash.word(slot);
        hash.floats(position);
        hash.floats(octet::get(velocities, row));
        hash.floats([crowding[row], radii.get(row), sizes.get(row), masses.get(row)]);
        hash.pair(layers.get(row), masks.get(row));
        if !shears.is_empty() {
            hash.floats(octet::get(shears, row));
        }
    }
    add_overlaps(hash, overlaps);
}

fn add_overlaps(hash: &mut Fingerprint, overlaps: &Overlaps) {
    for keys in [&overlaps.live, &overlaps.dormant, &overlaps.entered, &overlaps.exited] {
        hash.list(keys.as_slice());
    }
}

/// The next step reads only these of a contact. The rest describes the last step's events.
pub(super) fn add_contact<const N: usize, D: Dimension<N>>(hash: &mut Fingerprint, contact: &Contact<N, D>) {
    let Contact {
        key,
        reach,
        asleep,
        load,
        impulses,
        past: _,
        normal: _,
        point: _,
        approach_speed: _,
        impulse: _,
    } = *contact;
    hash.word(key);
    hash.pair(reach as u32, asleep.into());
    if reach >= Reach::Touching {
        hash.word(load);
        hash.floats(impulses);
    }
}
