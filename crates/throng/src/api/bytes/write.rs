//! From a state to the records that are stored.

use super::{
    super::{Dim, N},
    State,
    records::*,
    shapes::ShapeWriter,
    table::Table,
};
use crate::{
    base::{Floats, Handle},
    math::{Dimension, wide_vector},
    pipeline::LastStep,
    state::{self, ColliderProxy, Freedom, NONE, Roles, SolverSet, SortedKeys, Vacancies, pair_key},
    triggers::SweepHit,
};

/// The shapes that a `base` has are only named.
pub(super) fn contents(
    state: &State,
    last_step: LastStep<'_, N>,
    user_data: &[u8],
    base: Option<&State>,
) -> Contents {
    let State { bodies, colliders, joints, particles, attractors, contacts, sleepers, .. } = state;
    let slots_in = |set: SolverSet| bodies.slots[bodies.sets.rows(set)].iter().copied();
    let mut dirty = colliders.dirty.clone();
    dirty.sort_unstable();
    dirty.dedup();
    Contents {
        settings: Settings {
            gravity: state.gravity,
            substeps: state.substeps,
            length_unit: state.tolerances.unit,
            sleep_allowed: sleepers.allowed,
            particle_substeps: particles.settings.substeps,
            particle_friction: particles.settings.friction,
            particle_restitution: particles.settings.restitution,
            particle_damping: particles.settings.damping,
            particle_impact_speed: particles.settings.impact_speed,
            water_viscosity: particles.settings.viscosity,
            water_tension: particles.settings.tension,
            time_step: last_step.time_step,
        },
        pools: [
            pool(&bodies.pool, |body| (body.user_data, 0)),
            pool(&colliders.pool, |collider| (collider.user_data, collider.body)),
            pool(&joints.pool, |joint| (joint.user_data, 0)),
            pool(&particles.pool, |&user_data| (user_data, 0)),
            pool(attractors, |_| (0, 0)),
        ],
        tables: tables(state, base),
        characters: state.characters.records.iter().map(character).collect(),
        particles: (0..particles.len()).map(|row| particle(particles, row)).collect(),
        attractors: attractors.live_slots().map(|slot| attractor(slot, attractors[slot])).collect(),
        targets: slots_in(SolverSet::Moving)
            .filter_map(|body| {
                state.targets.get(body).map(|(position, rotation)| Target { body, position, rotation })
            })
            .collect(),
        contacts: contacts.now().iter().map(contact).collect(),
        overlaps: [&state.overlaps, &particles.overlaps].map(overlaps),
        sleep: Sleep {
            since_search: sleepers.since_search,
            newly_asleep: sleepers.newly_asleep.clone(),
            first_free: sleepers.first_free,
            woken: sleepers.woken.clone(),
            dirty,
        },
        sleepers: slots_in(SolverSet::Sleeping)
            .map(|body| {
                let [next_in_island, first_contact] = sleepers.links(body);
                Sleeper { body, next_in_island, first_contact }
            })
            .collect(),
        sleeping_contacts: sleepers
            .nodes()
            .map(|(kept, next)| SleepingContact { contact: kept.map(contact), next })
            .collect(),
        samples: (bodies.sets.rows(SolverSet::Moving))
            .filter_map(|row| {
                let &state::MotionSample { velocity, acceleration, is_erratic } =
                    sleepers.sample(bodies, row)?;
                Some(Sample { body: bodies.slots[row], velocity, acceleration, is_erratic })
            })
            .collect(),
        events: events(state, last_step),
        solver: Solver {
            substep: contacts.substep,
            mean_substep: contacts.mean_substep,
            heap_steps_left: state.heaps.steps_left,
            steps_until_renewal: state.kept_manifolds.steps_until_renewal,
            active_particles: particles.active_len as u32,
            particle_substeps: particles.history.substeps,
            particle_stiff_substep: particles.history.stiff_substep,
            particle_sleeping_substep: particles.history.sleeping_substep,
            particle_wanted_substep: particles.history.wanted_substep,
            particle_overlap: particles.history.overlap,
            particle_earlier_overlap: particles.history.earlier_overlap,
            particle_pushed_mass: particles.history.pushed_mass,
            particle_closing_speed: particles.history.closing_speed,
            particle_peak_energy: particles.history.peak_energy,
            particle_mean_energy: particles.history.mean_energy,
            particle_jitter_count: particles.history.jitter_count,
            particle_stray_hits: particles.history.stray_hits,
            particle_overwrites: particles.history.overwrites,
            has_newly_placed_particles: particles.history.has_newly_placed,
            has_growing_particles: particles.history.is_growing,
        },
        kept_manifolds: (state.kept_manifolds.all().iter())
            .map(|&state::KeptManifold { key, normal, anchors }| KeptManifold {
                colliders: key.slots(),
                ordinal: key.ordinal() as u8,
                normal,
                anchors,
            })
            .collect(),
        user_data: user_data.into(),
    }
}

pub(super) fn tables(state: &State, base: Option<&State>) -> Tables {
    /// The count spares the list from growing.
    fn table<T: super::table::Slotted>(count: usize, records: impl Iterator<Item = T>) -> Table<T> {
        let mut all = Vec::with_capacity(count);
        all.extend(records);
        Table::new(all)
    }

    let (State { bodies, colliders, joints, .. }, mut shapes) = (state, ShapeWriter::new(base));
    Tables {
        bodies: table(bodies.slots.len(), bodies.pool.live_slots().map(|slot| body(state, slot))),
        colliders: table(
            colliders.shapes.len(),
            colliders.pool.live_slots().map(|slot| collider(state, slot, &mut shapes)),
        ),
        joints: table(joints.setups.len(), joints.pool.live_slots().map(|slot| joint(state, slot))),
    }
}

/// A user can read back the sign of a zero, so that is kept.
fn is_exactly<T: Floats>(value: T, default: T) -> bool {
    value.floats().iter().zip(default.floats()).all(|(a, b)| a.to_bits() == b.to_bits())
}

fn link(slot: u32) -> Option<u32> {
    (slot != NONE).then_some(slot)
}

/// `remains` gives the user data and the body of a value that has been removed.
fn pool<T: Clone>(pool: &state::Pool<T>, remains: impl Fn(&T) -> (u64, u32)) -> Pool {
    let Vacancies { slot_count, generations, fresh, free, removed, removed_earlier } = pool.vacancies();
    let [removed, removed_earlier] = [removed, removed_earlier].map(|slots| {
        let remains = slots.into_iter().map(|slot| (slot, remains(&pool[slot])));
        remains.map(|(slot, (user_data, body))| Removed { slot, user_data, body }).collect()
    });
    Pool { slot_count, generations, fresh, free, removed, removed_earlier }
}

#[inline]
fn body(state: &State, slot: u32) -> Body {
    let state::BodyRecord {
        user_data,
        first_collider,
        kind,
        enabled,
        asleep,
        locks,
        bullet,
        can_sleep,
        mass_is_stale,
        collider_count: _,
        has_translation_lock: _,
    } = state.bodies.pool[slot];
    let view = state.bodies.view(slot);
    let (hot, cold, lane) = (view.hot, view.cold, view.lane());
    Body {
        slot,
        kind: kind.into(),
        position: hot.position.get(lane),
        rotation: cold.rotation.get(lane),
        velocity: hot.velocity.get(lane),
        angular_velocity: cold.angular_velocity.get(lane),
        push: Some((cold.force.get(lane), cold.torque.get(lane)))
            .filter(|&push| push != (Floats::ZERO, Floats::ZERO)),
        position_residual: hot.residual.get(lane),
        damping: cold.damping.get(lane),
        gravity_scale: cold.gravity_scale.get(lane),
        mass: state.given_masses.get(slot),
        rotation_locks: locks.axes(),
        enabled,
        bullet,
        can_sleep,
        asleep,
        sleep_time: hot.sleep_time.get(lane),
        user_data,
        first_collider: link(first_collider),
        row: view.row as u32,
        stale_center: mass_is_stale.then(|| cold.center.get(lane)),
        is_in_heap: state.heaps.contains(slot),
        steady_spin: Some(state.joints.steady_spins.get(slot))
            .filter(|&spin| spin != super::super::Angular::ZERO),
    }
}

#[inline]
fn collider(State { bodies, colliders, .. }: &State, slot: u32, shapes: &mut ShapeWriter<'_>) -> Collider {
    let row = colliders.pool.row(slot);
    let state::LocalShape { shape, offset } = &colliders.shapes[row];
    let state::Filter { layers, mask, roles } = colliders.pair_filters[row].filter;
    let state::Material { friction, restitution } = colliders.materials.get(slot);
    Collider {
        slot,
        shape: shapes.source(slot, shape),
        offset: Some((offset.position, offset.rotation)).filter(|&(position, rotation)| {
            !(is_exactly(position, [0.0; N]) && is_exactly(rotation, Dim::IDENTITY))
        }),
        layers,
        mask,
        trigger: roles.has(Roles::TRIGGER),
        swept: roles.has(Roles::SWEPT),
        stops_at_solids: roles.has(Roles::STOPS),
        enabled: !colliders.proxies[row].has(ColliderProxy::<N>::DISABLED),
        friction,
        restitution,
        density: colliders.given_densities.get(slot),
        surface: Some(colliders.surfaces.get(slot)).filter(|&own| own != state::Surface::PLAIN).map(surface),
        user_data: colliders.pool[slot].user_data,
        next: Some(colliders.next(slot))
            .filter(|&next| next != bodies.pool[colliders.owners[row]].first_collider),
        row: row as u32,
    }
}

fn surface(surface: state::Surface<N>) -> Surface {
    let state::Surface { one_way, velocity, rolling_resistance, friction_rule, restitution_rule } = surface;
    let [friction_rule, restitution_rule] =
        [friction_rule, restitution_rule].map(|rule| rule.map(Into::into));
    Surface { one_way, velocity, rolling_resistance, friction_rule, restitution_rule }
}

fn joint(State { joints, .. }: &State, slot: u32) -> Joint {
    let row = joints.pool.row(slot);
    let state::JointRecord { user_data, bodies, next, kind, collides, previous: _ } = joints.pool[slot];
    let state::JointSetup { anchors, frames, max_swing, strength, slot: _, bodies: _, shape: _ } =
        joints.setups[row];
    let state::JointLoad { forces, swing_torque, angle, steady_spin, force, torque } = joints.loads[row];
    Joint {
        slot,
        kind: kind.into(),
        body_a: link(bodies[0]),
        body_b: bodies[1],
        anchors,
        frames,
        axes: std::array::from_fn(|index| axis(joints.freedoms(slot)[index])),
        max_swing,
        strength,
        collides,
        user_data,
        angle,
        force,
        torque,
        axis_forces: forces,
        swing_torque,
        steady_spin,
        next: next.map(link),
        row: row as u32,
    }
}

fn axis(freedom: Freedom) -> Axis {
    let Freedom { limits, friction, spring, motor } = freedom;
    match freedom {
        Freedom::FREE if is_exactly(friction, 0.0) => Axis::Free,
        Freedom::LOCKED
            if is_exactly(friction, 0.0) && limits.is_some_and(|limits| is_exactly(limits, [0.0; 2])) =>
        {
            Axis::Locked
        }
        _ => Axis::Detailed {
            limits,
            friction,
            spring: spring.map(|state::Spring { frequency, damping_ratio, rest }| Spring {
                frequency,
                damping_ratio,
                rest,
            }),
            motor: motor.map(|state::Motor { speed, position, max_force }| Motor {
                speed,
                position,
                max_force,
            }),
        },
    }
}

fn character(record: &state::CharacterRecord<N>) -> Character {
    let state::CharacterRecord {
        body,
        gait,
        walk,
        walked,
        bounce,
        is_placed,
        drops,
        is_squeezed,
        ground: _,
        wall: _,
        ceiling: _,
        load: _,
    } = *record;
    let state::Gait { max_slope, step_height, up } = gait;
    let [ground, wall, ceiling, load] = record.touches().map(|touch| {
        let state::TouchRecord { colliders, part, anchor, normal, velocity } = touch?;
        Some(Touch { colliders, part: part.bits(), anchor, normal, velocity })
    });
    Character {
        body,
        walk,
        max_slope,
        step_height,
        up,
        walked,
        bounce,
        ground,
        wall,
        ceiling,
        load,
        is_placed,
        drops,
        is_squeezed,
    }
}

fn particle(particles: &state::Particles<N>, row: usize) -> Particle {
    let (slot, radius) = (particles.slots[row], particles.radii.get(row));
    Particle {
        slot,
        position: particles.positions()[row],
        velocity: wide_vector::get(&particles.velocities, row),
        radius,
        mass: particles.masses.get(row),
        layers: particles.layers.get(row),
        mask: particles.masks.get(row),
        is_water: particles.is_water(row),
        user_data: particles.pool[slot],
        shrunk_radius: particles.has_shrunk(row).then(|| particles.contact_radii.get(row)),
        crowding: particles.crowding[row],
        shear: (!particles.shears.is_empty()).then(|| wide_vector::get(&particles.shears, row)),
        squeeze: particles.squeezes[row],
        sleep: particles.sleep_record(slot).0,
    }
}

fn attractor(slot: u32, record: state::AttractorRecord<N>) -> Attractor {
    let state::AttractorRecord { position, strength, radius, falloff } = record;
    Attractor { slot, falloff: falloff.into(), position, strength, radius }
}

#[inline]
fn contact(contact: &state::Contact<N, Dim>) -> Contact {
    let state::Contact {
        key,
        part,
        normal,
        point,
        impulses,
        approach_speed,
        impulse,
        status,
        previous_status,
        history,
        push_count,
    } = *contact;
    let load = Load { part: part.bits(), point, approach_speed, impulse, warm_start: impulses, push_count };
    Contact {
        colliders: key.slots(),
        ordinal: key.ordinal() as u8,
        status: status.into(),
        previous_status: previous_status.into(),
        normal,
        load: contact.touches().then_some(load),
        history: history.0,
    }
}

fn overlaps(overlaps: &state::Overlaps) -> Overlaps {
    let pairs = |keys: &SortedKeys| keys.as_slice().iter().map(|&key| pair_key::slots(key)).collect();
    let [live, dormant, entered, exited] =
        [&overlaps.live, &overlaps.dormant, &overlaps.entered, &overlaps.exited].map(pairs);
    Overlaps { live, dormant, entered, exited, may_have_dormant: overlaps.may_have_dormant }
}

fn events(state: &State, last_step: LastStep<'_, N>) -> Events {
    let name = |handle: Handle| [handle.slot, handle.generation];
    let hit = |&SweepHit { slots, time, point, normal }: &SweepHit<N>| Hit { slots, time, point, normal };
    let broken = |&crate::base::BrokenJoint { joint, user_data, bodies, force, torque }: &_| BrokenJoint {
        joint: name(joint.0),
        bodies: bodies.map(|body| name(body.0)),
        user_data,
        force,
        torque,
    };
    let [trigger_hits, particle_hits] = last_step.sweep_hits.map(|hits| hits.iter().map(hit).collect());
    Events {
        has_collision_events: state.contacts.is_fresh,
        collision_exits: state.contacts.exited().map(contact).collect(),
        trigger_hits,
        particle_hits,
        particle_impacts: (state.particles.impacts.iter())
            .map(|&state::particles::Impact { slots, time, point, normal, speed }| Impact {
                hit: Hit { slots, time, point, normal },
                speed,
            })
            .collect(),
        broken_joints: state.joints.broken.iter().map(broken).collect(),
        halted_bodies: last_step.halted.iter().map(|body| name(body.0)).collect(),
    }
}
