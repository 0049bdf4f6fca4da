//! Checking the invariants that the stages rely on. Tests call this after edits and steps, so that a fault
//! shows where it is made, and not many steps later.

use throng_exec::LANES;

use super::{
    BodyKind, BodyRecord, ColliderProxy, JointShape, NONE, Overlaps, PairFilter, PairKey, Roles, SolverSet,
    State,
    filter::{FilterCounts, RoleCounts},
    pair_key,
};
use crate::{
    base::{Floats, InvalidState},
    geometry::Geometry,
    math::wide_vector,
};

/// How far rounding can take the squared length of a rotation from 1.
const UNIT_TOLERANCE: f32 = 1e-4;

/// Returns an [`InvalidState`] with the formatted message unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::base::InvalidState(format!($($message)+)));
        }
    };
}

pub(crate) use ensure;

pub(crate) type Validity = Result<(), InvalidState>;

impl<const N: usize, D: Geometry<N>> State<N, D> {
    /// Returns the first invariant that is broken. It takes time in proportion to the size of the state.
    pub fn validate(&self) -> Validity {
        self.attractors.validate()?;
        self.validate_bodies()?;
        self.validate_colliders()?;
        self.validate_collider_lists()?;
        self.validate_joints()?;
        self.characters.validate(&self.bodies)?;
        self.validate_particles()?;
        let colliders = self.colliders.pool.readable_slots();
        self.validate_contacts(&colliders)?;
        self.kept_manifolds.validate()?;
        validate_overlaps(&self.overlaps, [&colliders, &colliders])?;
        validate_overlaps(&self.particles.overlaps, [&colliders, &self.particles.pool.readable_slots()])?;
        self.sleepers.validate(&self.bodies)
    }

    fn validate_bodies(&self) -> Validity {
        let bodies = &self.bodies;
        let len = bodies.slots.len();
        bodies.pool.validate_rows(bodies.slots.iter().copied())?;
        ensure!(bodies.sets.covers(len), "the solver sets do not cover the {len} bodies");
        let block_counts = [bodies.hot_blocks.len(), bodies.cold_blocks.len(), bodies.needs_cold.len()];
        ensure!(block_counts == [len.div_ceil(LANES); 3], "{len} bodies have {block_counts:?} blocks");
        bodies.slots.iter().try_for_each(|&slot| self.validate_body(slot))
    }

    fn validate_body(&self, slot: u32) -> Validity {
        let record = &self.bodies.pool[slot];
        let body = self.bodies.view(slot);
        let (hot, cold, lane) = (body.hot, body.cold, body.lane());
        let set = self.bodies.sets.of(body.row);
        ensure!(set == record.solver_set(), "body {slot} is in the wrong solver set, {set:?}");

        ensure!(
            record.asleep == (set == SolverSet::Sleeping),
            "body {slot} is asleep, but static or disabled"
        );

        let velocity = hot.velocity.get(lane);
        let angular_velocity = cold.angular_velocity.get(lane);
        let rotation = cold.rotation.get(lane);
        ensure!(is_finite(body.position()), "body {slot} has a position that is not finite");
        let is_rounding = |(x, residual): (f32, f32)| residual.abs() <= 4.0 * f32::EPSILON * x.abs();
        ensure!(
            body.position().into_iter().zip(hot.residual.get(lane)).all(is_rounding),
            "body {slot} has the residual of another position"
        );
        ensure!(
            is_finite(velocity) && is_finite(angular_velocity),
            "body {slot} has a velocity that is not finite"
        );
        ensure!(is_unit(rotation), "body {slot} has the rotation {rotation:?}");
        let is_still = velocity == [0.0; N] && angular_velocity == Floats::ZERO;
        ensure!(is_still || !set.rests(), "body {slot} is static or asleep, but has a velocity");

        let is_dynamic = record.kind.has_mass();
        let has_mass_of_its_kind = hot.dynamic.get(lane) == f32::from(is_dynamic)
            && (is_dynamic || cold.inverse_mass.get(lane) == 0.0);
        ensure!(
            has_mass_of_its_kind || record.mass_is_stale,
            "body {slot} has the mass of another kind of body"
        );

        let is_plain = angular_velocity == Floats::ZERO
            && cold.force.get(lane) == [0.0; N]
            && cold.torque.get(lane) == Floats::ZERO
            && cold.damping.get(lane) == [0.0; 2]
            && cold.center.get(lane) == [0.0; N]
            && cold.gravity_scale.get(lane) == 1.0;
        ensure!(
            is_plain || self.bodies.needs_cold[body.row / LANES],
            "a step would skip the cold data of body {slot}"
        );
        Ok(())
    }

    fn validate_colliders(&self) -> Validity {
        let colliders = &self.colliders;
        let len = colliders.shapes.len();
        let lengths = [
            colliders.proxies.len(),
            colliders.pair_filters.len(),
            colliders.owners.len(),
            colliders.boxes.len(),
        ];
        ensure!(lengths == [len; 4], "{len} colliders have arrays of the lengths {lengths:?}");
        let are_all_balls =
            colliders.oriented_shapes.is_empty() && colliders.proxies.iter().all(ColliderProxy::is_ball);
        ensure!(
            are_all_balls || colliders.oriented_shapes.len() == len,
            "some collider lacks an oriented shape"
        );
        colliders.pool.validate_rows(colliders.proxies.iter().map(ColliderProxy::slot))?;
        ensure!(colliders.sets.covers(len), "the solver sets do not cover the {len} colliders");

        let mut role_counts = RoleCounts::default();
        let mut resting_filters = FilterCounts::default();
        for row in 0..len {
            self.validate_collider(row)?;
            let filter = colliders.pair_filters[row].filter;
            role_counts.count(filter.roles, 1);
            if colliders.sets.of(row).rests() {
                resting_filters.count(filter, 1);
            }
        }
        ensure!(role_counts == colliders.role_counts, "the colliders' roles are miscounted");
        ensure!(
            resting_filters == colliders.resting_filters,
            "the resting colliders' filters are miscounted"
        );
        let resting = colliders.sets.resting().len();
        ensure!(
            colliders.tree.len() == resting,
            "{resting} colliders rest, but their tree has {}",
            colliders.tree.len()
        );
        Ok(())
    }

    fn validate_collider(&self, row: usize) -> Validity {
        let Self { bodies, colliders, .. } = self;
        let proxy = colliders.proxies[row];
        let slot = proxy.slot();
        let owner = colliders.owners[row];
        ensure!(
            bodies.pool.is_live(owner) && owner == { colliders.pool[slot].body },
            "collider {slot} has lost its body"
        );

        let body = &bodies.pool[owner];
        let set = colliders.sets.of(row);
        let expected_set =
            if proxy.has(ColliderProxy::<N>::DISABLED) { SolverSet::Disabled } else { body.solver_set() };
        ensure!(set == expected_set, "collider {slot} is in the wrong solver set, {set:?}");

        let PairFilter { filter, exclusion_group } = colliders.pair_filters[row];
        let is_solid = filter.roles.has(Roles::SOLID);
        ensure!(
            is_solid != filter.roles.has(Roles::TRIGGER)
                && is_solid == proxy.has(ColliderProxy::<N>::SOLID)
                && filter.roles.has(Roles::DYNAMIC) == body.kind.has_mass()
                && filter.roles.has(Roles::CHARACTER) == (body.kind == BodyKind::Character),
            "collider {slot} has the wrong roles, {:?}",
            filter.roles
        );
        let expected_group = if set.rests() { PairFilter::RESTING } else { owner };
        ensure!(exclusion_group == expected_group, "collider {slot} is in the wrong exclusion group");
        let shape = &colliders.shapes[row].shape;
        ensure!(
            proxy.shape_kind() == D::shape_kind(shape) && proxy.is_ball() == D::ball_radius(shape).is_some(),
            "the proxy of collider {slot} is that of another shape"
        );

        let is_in_tree = colliders.leaves.get(slot as usize).is_some_and(Option::is_some);
        ensure!(is_in_tree == set.rests(), "collider {slot} is {set:?}, and the tree disagrees");
        if set.rests() {
            ensure!(
                colliders.boxes[row] == self.placed_bounds(row),
                "resting collider {slot} has an outdated box"
            );
        }
        let known_layers = colliders.moving_layers[usize::from(!is_solid)];
        ensure!(
            set != SolverSet::Moving || filter.layers & !known_layers == 0,
            "queries would miss collider {slot}"
        );
        Ok(())
    }

    /// Each body's ring of colliders is closed, and together the rings hold every collider.
    fn validate_collider_lists(&self) -> Validity {
        let Self { bodies, colliders, .. } = self;
        let mut listed = 0;
        for &body in bodies.slots.iter() {
            let BodyRecord { first_collider, collider_count, .. } = bodies.pool[body];
            let mut slot = first_collider;
            for index in 0..collider_count {
                let is_own = colliders.pool.is_live(slot) && { colliders.pool[slot].body } == body;
                ensure!(
                    is_own && (index == 0 || slot != first_collider),
                    "body {body} has a broken list of colliders"
                );
                slot = colliders.next(slot);
            }
            let is_closed = slot == first_collider && (collider_count == 0) == (first_collider == NONE);
            ensure!(is_closed, "body {body} has miscounted its colliders");
            listed += collider_count as usize;
        }
        ensure!(
            listed == colliders.shapes.len(),
            "the bodies list {listed} of {} colliders",
            colliders.shapes.len()
        );
        Ok(())
    }

    fn validate_contacts(&self, readable_slots: &[bool]) -> Validity {
        let contacts = self.contacts.now();
        ensure!(contacts.is_sorted_by(|a, b| a.key < b.key), "the contacts are out of order, or repeat");
        let is_awake = |key| {
            contacts
                .binary_search_by_key(&key, |contact| contact.key)
                .is_ok_and(|index| !contacts[index].history.is_asleep())
        };
        ensure!(
            !self.sleepers.contacts().any(|contact| is_awake(contact.key)),
            "a contact is both awake and asleep"
        );
        for contact in contacts.iter().chain(self.sleepers.contacts()) {
            let [first, second] = contact.key.slots();
            let are_slots =
                first < second && names_readable_slots(pair_key::new(first, second), [readable_slots; 2]);
            ensure!(are_slots, "a contact is between the slots {first} and {second}");
            let is_sound = is_finite(contact.impulses) && contact.impulse.is_finite();
            ensure!(
                is_sound || !contact.touches(),
                "the contact of {first} and {second} has an impulse that is not finite"
            );
        }
        Ok(())
    }

    fn validate_joints(&self) -> Validity {
        let Self { bodies, joints, .. } = self;
        let len = joints.setups.len();
        joints.pool.validate_rows(joints.setups.iter().map(|setup| setup.slot))?;
        ensure!(joints.sets.covers(len) && joints.loads.len() == len, "the arrays of {len} joints disagree");
        let locks = joints.setups.iter().filter(|setup| joints.pool[setup.slot].is_translation_lock());
        ensure!(locks.count() == joints.translation_locks, "the locks on translation are miscounted");
        let mut ends = 0;
        for (row, setup) in joints.setups.iter().enumerate() {
            let (slot, record) = (setup.slot, &joints.pool[setup.slot]);
            let [acts, moves] = joints.activity(slot, bodies);
            ensure!(
                moves == (joints.sets.of(row) == SolverSet::Moving),
                "joint {slot} is in the wrong solver set"
            );
            let shape = JointShape::of::<N>(record.kind, joints.freedoms(slot), setup.max_swing);
            ensure!(
                setup.shape == shape && setup.bodies == record.bodies,
                "joint {slot} has an outdated setup"
            );
            ensure!(joints.loads[row].is_finite(), "joint {slot} has a load that is not finite");
            for body in record.bodies.into_iter().filter(|&body| body != NONE) {
                ensure!(bodies.pool.is_live(body), "joint {slot} has lost a body");
                let is_in_step =
                    bodies.pool[body].asleep != moves || bodies.pool[body].kind == BodyKind::Static;
                ensure!(is_in_step || !acts, "joint {slot} holds a body that is awake to one that is asleep");
                ends += 1;
            }
        }
        for &body in bodies.slots.iter() {
            let (mut previous, mut count) = (NONE, 0);
            for slot in joints.of(body) {
                let is_own = joints.pool.is_live(slot) && joints.pool[slot].bodies.contains(&body);
                let follows = is_own && joints.pool[slot].previous[joints.side_of(slot, body)] == previous;
                ensure!(follows, "body {body} has a broken list of joints");
                (previous, count) = (slot, count + 1);
            }
            ensure!(count == joints.lists.get(body).len, "body {body} has miscounted its joints");
            let partners =
                joints.of(body).flat_map(|slot| joints.pool[slot].bodies).filter(|&other| other != body);
            for other in [joints.lists.get(body).barred]
                .into_iter()
                .chain(partners)
                .filter(|&other| self.bodies.pool.get(other).is_some())
                .take(4)
            {
                let is_barred = joints
                    .of(body)
                    .any(|slot| joints.pool[slot].bodies.contains(&other) && !joints.pool[slot].collides);
                ensure!(
                    joints.allow_contact(body, other) != is_barred,
                    "body {body} is wrong about its collisions with {other}"
                );
            }
            ends -= i64::from(count);
        }
        ensure!(ends == 0, "a joint is missing from the list of its body");
        Ok(())
    }

    fn validate_particles(&self) -> Validity {
        let particles = &self.particles;
        particles.pool.validate_rows(particles.slots.iter().copied())?;
        for (row, slot) in particles.slots.iter().enumerate() {
            let is_sound = is_finite(particles.positions()[row])
                && is_finite(wide_vector::get(&particles.velocities, row));
            ensure!(is_sound, "particle {slot} has a position or a velocity that is not finite");
            let has_size = particles.radii.get(row) > 0.0 && particles.masses.get(row) > 0.0;
            ensure!(has_size, "particle {slot} has no radius, or no mass");
            let (crowding, least) =
                (particles.crowding[row], if particles.is_asleep(*slot) { 0.0 } else { 1.0 });
            ensure!(
                crowding == super::particles::NEWLY_PLACED || crowding >= least,
                "particle {slot} has a crowding factor of {crowding}"
            );
            ensure!(
                particles.history.is_growing || !particles.has_shrunk(row),
                "particle {slot} has shrunk, but is not growing back"
            );
        }
        particles.validate_sleep()
    }
}

fn validate_overlaps(overlaps: &Overlaps, readable_slots: [&[bool]; 2]) -> Validity {
    let lists =
        [&overlaps.live, &overlaps.dormant, &overlaps.entered, &overlaps.exited].map(|keys| keys.as_slice());
    ensure!(
        lists.iter().all(|keys| keys.is_sorted_by(|a, b| a < b)),
        "the overlaps are out of order, or repeat"
    );
    let mut keys = lists.into_iter().flatten();
    ensure!(keys.all(|&key| names_readable_slots(key, readable_slots)), "an overlap names a free slot");
    let [live, dormant, entered, exited] = lists;
    let is_live = |key: &PairKey| live.binary_search(key).is_ok();
    ensure!(!dormant.iter().any(is_live), "an overlap is both live and dormant");
    ensure!(entered.iter().all(is_live), "an overlap has entered, but is not live");
    ensure!(!exited.iter().any(is_live), "an overlap has exited, but is still live");
    Ok(())
}

/// `readable_slots` has the flags of the key's first slot, and then those of its second.
fn names_readable_slots(key: PairKey, readable_slots: [&[bool]; 2]) -> bool {
    let slots = pair_key::slots(key);
    (0..2).all(|side| readable_slots[side].get(slots[side] as usize) == Some(&true))
}

pub(crate) fn is_unit(rotation: impl Floats) -> bool {
    (rotation.dot(rotation) - 1.0).abs() < UNIT_TOLERANCE
}

fn is_finite(value: impl Floats) -> bool {
    value.floats().iter().all(|part| part.is_finite())
}

#[cfg(all(test, feature = "d2"))]
mod tests {
    use super::*;
    use crate::{
        d2::{Body, Collider, Particle, World},
        math::d2::D2,
    };

    /// Body 0 is the ground, 1 sleeps on it inside a trigger, and 2 is falling.
    fn world() -> World {
        let mut world = World::new();
        world.set_gravity([0.0, -10.0]).unwrap();
        world
            .spawn(&Body::fixed(), &[Collider::cuboid([5.0, 0.5]), Collider::ball(2.0).trigger(true)])
            .unwrap();
        world.spawn(&Body::dynamic().position([0.0, 1.0]), &[Collider::cuboid([0.5, 0.5])]).unwrap();
        world.spawn(&Body::dynamic().position([20.0, 0.0]), &[Collider::ball(0.5)]).unwrap();
        world.spawn_particle(&Particle::new(0.1).position([30.0, 0.0])).unwrap();
        (0..120).for_each(|_| world.step(1.0 / 60.0).unwrap());
        world
    }

    #[test]
    fn each_kind_of_damage_is_named() {
        assert_eq!(world().validate(), Ok(()));
        type Damage = fn(&mut State<2, D2>);
        let damages: [(Damage, &str); 12] = [
            (|state| state.overlaps.dormant.buffer[0] += 100, "names a free slot"),
            (|state| state.bodies.slots.swap(0, 1), "row"),
            (|state| state.bodies.pool[1].asleep = false, "body 1 is in the wrong solver set"),
            (|state| state.bodies.hot_blocks[0].position.set(0, [f32::NAN, 0.0]), "body 2 has a position"),
            (|state| state.bodies.hot_blocks[0].velocity.set(1, [1.0, 0.0]), "body 1 is static or asleep"),
            (|state| state.bodies.hot_blocks[0].position.set(2, [1.0, 0.0]), "outdated box"),
            (|state| state.bodies.cold_blocks[0].force.set(0, [1.0, 0.0]), "cold data of body 2"),
            (|state| state.bodies.pool[0].collider_count = 1, "body 0 has miscounted"),
            (|state| state.colliders.role_counts.triggers = 0, "roles are miscounted"),
            (|state| state.sleepers.join(0, 1), "island"),
            (|state| state.overlaps.live = state.overlaps.dormant.clone(), "both live and dormant"),
            (|state| wide_vector::set(&mut state.particles.velocities, 0, [f32::INFINITY; 2]), "particle 0"),
        ];
        for (damage, expected) in damages {
            let mut world = world();
            damage(&mut world.state);
            let message = world.validate().expect_err(expected).to_string();
            assert!(message.contains(expected), "`{message}` lacks `{expected}`");
        }
    }
}
