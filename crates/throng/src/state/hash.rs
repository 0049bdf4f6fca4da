//! A hash of all the state that decides the future, for finding where two runs diverge.
//!
//! Records are destructured without `..`, so a new field does not compile until it is hashed here or set
//! aside with `_`. A field may be set aside only if it is user data, a cache, or derived from what is hashed.

use super::{
    AttractorRecord, Bodies, BodyRecord, ColdBlock, ColliderProxy, Colliders, Contact, ContactStatus, Filter,
    Freedom, HotBlock, JointLoad, JointRecord, JointSetup, Joints, LocalShape, Material, Motor, Overlaps,
    Particles, Roles, Spring, State, Surface, particles::Settings,
};
use crate::{
    base::StateHasher,
    geometry::{DistanceField, Geometry},
    math::{Pose, wide_vector},
};

impl<const N: usize, D: Geometry<N>> State<N, D> {
    pub fn hash(&self) -> u64 {
        let Self {
            gravity,
            substeps,
            tolerances,
            bodies,
            colliders,
            joints,
            characters,
            targets,
            attractors,
            particles,
            overlaps,
            contacts,
            kept_manifolds,
            heaps,
            sleepers,
            given_masses,
            query_tree: _,
            stale_masses: _,
        } = self;
        let mut hash = StateHasher::new(N as u64);
        hash.floats(*gravity);
        hash.word(*substeps);
        hash.floats(tolerances.unit);

        add_bodies(&mut hash, bodies);
        for &slot in bodies.slots.iter() {
            hash.optional(given_masses.get(slot));
            targets.hash_into(&mut hash, slot);
            colliders.of(&bodies.pool[slot]).for_each(|collider| hash.word(collider));
        }
        add_colliders(&mut hash, colliders);
        add_joints(&mut hash, joints);
        characters.hash_into(&mut hash);
        add_particles(&mut hash, particles);
        attractors.hash_into(&mut hash);
        for slot in attractors.live_slots() {
            let AttractorRecord { position, strength, radius, falloff } = attractors[slot];
            hash.pair(slot, falloff as u32);
            hash.floats(position);
            hash.floats([strength, radius]);
        }

        add_overlaps(&mut hash, overlaps);
        hash.floats([contacts.substep, contacts.mean_substep]);
        hash.word(contacts.now().len() as u64);
        contacts.now().iter().for_each(|contact| add_contact(&mut hash, contact));
        kept_manifolds.hash_into(&mut hash);
        heaps.hash_into(&mut hash);
        sleepers.hash_into(&mut hash, bodies);
        hash.finish()
    }
}

/// Bodies are hashed in order of row, because the solver's tiles depend on that order.
fn add_bodies<const N: usize, D: Geometry<N>>(hash: &mut StateHasher, bodies: &Bodies<N, D>) {
    let Bodies { pool, slots, hot_blocks: _, cold_blocks: _, sets: _, needs_cold: _ } = bodies;
    pool.hash_into(hash);
    for (row, &slot) in slots.iter().enumerate() {
        let BodyRecord {
            kind,
            enabled,
            asleep,
            locks,
            bullet,
            can_sleep,
            collider_count,
            has_translation_lock: _,
            first_collider: _,
            user_data: _,
            mass_is_stale: _,
        } = pool[slot];
        hash.pair(slot, collider_count);
        hash.word(kind as u64);
        let [x, y, z] = locks.axes();
        hash.flags([!can_sleep, enabled, asleep, x, y, z, bullet]);

        let (HotBlock { position, velocity, sleep_time, residual, dynamic: _ }, lane) = bodies.hot(row);
        hash.floats(position.get(lane));
        hash.floats(residual.get(lane));
        hash.floats(velocity.get(lane));
        let ColdBlock {
            rotation,
            angular_velocity,
            force,
            torque,
            damping,
            gravity_scale,
            center: _,
            inverse_mass: _,
            inverse_inertia: _,
            radius: _,
        } = bodies.cold(row).0;
        hash.floats(rotation.get(lane));
        [angular_velocity, torque].into_iter().for_each(|lanes| hash.floats(lanes.get(lane)));
        hash.floats(force.get(lane));
        hash.floats(damping.get(lane));
        hash.floats([gravity_scale.get(lane), sleep_time.get(lane)]);
    }
}

/// A collider's row is hashed too, because particles meet colliders in that order.
fn add_colliders<const N: usize, D: Geometry<N>>(hash: &mut StateHasher, colliders: &Colliders<N, D>) {
    let Colliders {
        pool,
        shapes,
        proxies,
        pair_filters,
        materials,
        surfaces,
        treads: _,
        has_general: _,
        given_densities,
        sets: _,
        owners: _,
        oriented_shapes: _,
        boxes: _,
        tree: _,
        leaves: _,
        awaits_refill: _,
        resting_filters: _,
        moving_layers: _,
        role_counts: _,
        dirty: _,
        revision: _,
    } = colliders;
    pool.hash_into(hash);
    for slot in pool.live_slots() {
        let row = pool.row(slot);
        let LocalShape { shape, offset: Pose { position, rotation } } = &shapes[row];
        add_shape::<N, D>(hash, shape);
        hash.floats(*position);
        hash.floats(*rotation);

        let Filter { layers, mask, roles } = pair_filters[row].filter;
        hash.pair(layers, mask);
        hash.word(row as u64);
        hash.flags([
            roles.has(Roles::STOPS),
            roles.has(Roles::TRIGGER),
            roles.has(Roles::SWEPT),
            proxies[row].has(ColliderProxy::<N>::DISABLED),
        ]);
        let Material { friction, restitution } = materials.get(slot);
        hash.floats([friction, restitution]);
        hash.optional(given_densities.get(slot));
        if surfaces.get(slot) != Surface::PLAIN {
            let Surface { one_way, velocity, rolling_resistance, friction_rule, restitution_rule } =
                surfaces.get(slot);
            hash.floats(one_way.unwrap_or([0.0; N]));
            hash.floats(velocity);
            hash.floats(rolling_resistance);
            hash.list(&[friction_rule, restitution_rule].map(|rule| rule.map_or(0, |rule| rule as u32 + 1)));
        }
    }
}

/// A stored difference names its base by this too, so a change here needs a new version of the snapshot
/// format.
pub(super) fn add_shape<const N: usize, D: Geometry<N>>(hash: &mut StateHasher, shape: &D::Shape) {
    if let Some(level) = D::level(shape) {
        return hash.word(level.checksum());
    }
    match D::distance_field(shape) {
        DistanceField::Round { a, b, radius } => {
            hash.pair(0, 0);
            hash.floats(a);
            hash.floats(b);
            hash.floats(radius);
        }
        DistanceField::Cuboid { half_extents } => {
            hash.pair(1, 0);
            hash.floats(half_extents);
        }
        DistanceField::Polygon(vertices) => {
            hash.pair(2, vertices.len() as u32);
            vertices.iter().for_each(|&vertex| hash.floats(vertex));
        }
        #[cfg(feature = "d3")]
        DistanceField::Frustum { half_height, radii: [bottom, top] } => {
            hash.pair(3, 0);
            hash.floats([half_height, bottom, top]);
        }
        #[cfg(feature = "d3")]
        DistanceField::Polyhedron(polyhedron) => hash.word(polyhedron.checksum),
        DistanceField::Piece(_) => unreachable!("a piece is no collider's whole shape"),
    }
}

/// Joints are hashed in order of row, because they are solved in that order.
fn add_joints<const N: usize, D: Geometry<N>>(hash: &mut StateHasher, joints: &Joints<N, D>) {
    let Joints {
        pool,
        setups,
        loads,
        steady_spins,
        freedoms: _,
        sets: _,
        lists: _,
        broken: _,
        translation_locks: _,
        revision: _,
    } = joints;
    pool.hash_into(hash);
    for (setup, load) in setups.iter().zip(loads.iter()) {
        let JointSetup { slot, anchors, frames, max_swing, strength, bodies: _, shape: _ } = *setup;
        let JointRecord { bodies, next, kind, collides, previous: _, user_data: _ } = pool[slot];
        hash.pair(slot, kind as u32);
        hash.word(collides);
        for side in 0..2 {
            hash.pair(bodies[side], next[side]);
            hash.floats(anchors[side]);
            hash.floats(frames[side]);
            hash.floats(steady_spins.get(bodies[side]));
        }
        hash.optional(max_swing);
        hash.floats(strength);
        joints.freedoms(slot).iter().for_each(|freedom| add_freedom(hash, freedom));

        let JointLoad { forces, swing_torque, angle, steady_spin, force: _, torque: _ } = *load;
        hash.floats(forces);
        hash.floats([swing_torque, angle]);
        hash.floats(steady_spin);
    }
}

fn add_freedom(hash: &mut StateHasher, &Freedom { limits, friction, spring, motor }: &Freedom) {
    hash.flags([limits.is_some(), spring.is_some(), motor.is_some()]);
    hash.floats(friction);
    limits.into_iter().for_each(|limits| hash.floats(limits));
    if let Some(Spring { frequency, damping_ratio, rest }) = spring {
        hash.floats([frequency, damping_ratio]);
        hash.optional(rest);
    }
    if let Some(Motor { speed, position, max_force }) = motor {
        hash.floats([speed, max_force]);
        hash.optional(position);
    }
}

/// Particles are hashed in order of row, because their contacts are summed in that order.
fn add_particles<const N: usize>(hash: &mut StateHasher, particles: &Particles<N>) {
    let Particles {
        pool,
        slots,
        velocities,
        shears,
        crowding,
        radii,
        contact_radii,
        masses,
        layers,
        masks,
        kinds,
        squeezes,
        settings,
        history,
        active_len,
        overlaps,
        sleeping_count: _,
        sleep_records: _,
        impacts: _,
        position_storage: _,
        index: _,
    } = particles;
    let Settings { substeps, friction, restitution, damping, viscosity, tension, impact_speed } = *settings;
    pool.hash_into(hash);
    hash.pair(substeps.unwrap_or(0), *active_len as u32);
    hash.floats([friction, restitution, damping, viscosity, tension]);
    hash.optional(impact_speed);
    hash.pair(history.substeps, history.jitter_count);
    hash.pair(history.overwrites, history.stray_hits);
    hash.floats(history.measures());
    hash.flags([history.has_newly_placed, history.is_growing]);
    for (row, (&slot, &position)) in slots.iter().zip(particles.positions()).enumerate() {
        hash.pair(slot, kinds.get(row));
        hash.pair(particles.sleep_record(slot).0, squeezes[row].into());
        hash.floats(position);
        hash.floats(wide_vector::get(velocities, row));
        hash.floats([crowding[row], radii.get(row), contact_radii.get(row), masses.get(row)]);
        hash.pair(layers.get(row), masks.get(row));
        if !shears.is_empty() {
            hash.floats(wide_vector::get(shears, row));
        }
    }
    add_overlaps(hash, overlaps);
}

fn add_overlaps(hash: &mut StateHasher, overlaps: &Overlaps) {
    for keys in [&overlaps.live, &overlaps.dormant, &overlaps.entered, &overlaps.exited] {
        hash.list(keys.as_slice());
    }
}

/// Hashes the fields of a contact that the next step reads. The others only describe the last step's events.
pub(super) fn add_contact<const N: usize, D: Geometry<N>>(hash: &mut StateHasher, contact: &Contact<N, D>) {
    let Contact {
        key,
        status,
        history,
        push_count,
        impulses,
        previous_status: _,
        normal,
        part: _,
        point: _,
        approach_speed: _,
        impulse: _,
    } = *contact;
    hash.word(key.0);
    hash.floats(normal);
    hash.pair(status as u32, history.0.into());
    if status >= ContactStatus::Touching {
        hash.word(push_count);
        hash.floats(impulses);
    }
}
