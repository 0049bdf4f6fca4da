//! Describing a world as the contents of a scene file.

use throng_files::scene::{self as file, Kind};
use throng_pairs::{DEFAULT_PAIR_LIMIT, Method, Simd, Tuning};

use super::{
    super::{Dim, N, World, particle::default_mass},
    build::RULES,
    convert, joints, keys,
};
use crate::{
    math::wide_vector,
    state::{
        AttractorRecord, BodyKind, ColliderProxy, Combine, Falloff, Filter, Gait, LocalShape, Material,
        Particles, Roles, State,
    },
};

pub fn world(world: &World) -> keys::Description {
    let state = &world.state;
    keys::Description {
        gravity: world.gravity(),
        substeps: world.substeps(),
        sleep: world.is_sleep_allowed(),
        length_unit: world.length_unit(),
        particle_substeps: world.fixed_particle_substeps(),
        particle_friction: world.particle_friction(),
        particle_damping: world.particle_damping(),
        particle_restitution: world.particle_restitution(),
        particle_impact_speed: world.particle_impact_speed(),
        water_viscosity: world.water_viscosity(),
        water_tension: world.water_tension(),
        method: world.method().filter(|&method| method != Method::Auto).map(|method| method.name().into()),
        tuning: tuning(world.tuning()),
        simd: if world.simd() == Simd::Baseline { file::Simd::Baseline } else { file::Simd::Auto },
        pair_limit: (world.pair_limit() < DEFAULT_PAIR_LIMIT).then_some(world.pair_limit() as u64),
        attractors: state.attractors.live_slots().map(|slot| attractor(state.attractors[slot])).collect(),
        bodies: state.bodies.pool.live_slots().map(|slot| body(state, slot)).collect(),
        joints: joints::describe_all(state),
        particles: state.particles.pool.live_slots().map(|slot| particle(&state.particles, slot)).collect(),
        ..keys::Description::default()
    }
}

fn tuning(tuning: Tuning) -> file::Tuning {
    let Tuning { capacity, max_depth, looseness, axis, cell_size, padding, lookahead, max_growth, .. } =
        tuning;
    file::Tuning { capacity, max_depth, looseness, axis, cell_size, padding, lookahead, max_growth }
}

fn attractor(AttractorRecord { position, strength, radius, falloff }: AttractorRecord<N>) -> keys::Attractor {
    let falloff = match falloff {
        Falloff::InverseSquare => file::Falloff::InverseSquare,
        Falloff::Fading => file::Falloff::Fading,
    };
    keys::Attractor { falloff, position, strength, radius }
}

fn body(state: &State<N, Dim>, slot: u32) -> keys::Body {
    let record = &state.bodies.pool[slot];
    let row = state.bodies.pool.row(slot);
    let (hot, lane) = state.bodies.hot(row);
    let (cold, _) = state.bodies.cold(row);
    let character = state.characters.row(slot).map(|row| &state.characters.records[row]);
    let gait = character.map_or(Gait::DEFAULT, |character| character.gait);
    keys::Body {
        kind: match record.kind {
            BodyKind::Static => Kind::Static,
            BodyKind::Kinematic => Kind::Kinematic,
            BodyKind::Dynamic => Kind::Dynamic,
            BodyKind::Character => Kind::Character,
        },
        position: hot.position.get(lane),
        rotation: convert::rotation_key(cold.rotation.get(lane)),
        velocity: hot.velocity.get(lane),
        angular_velocity: cold.angular_velocity.get(lane),
        force: cold.force.get(lane),
        torque: cold.torque.get(lane),
        linear_damping: cold.damping.get(lane)[0],
        angular_damping: cold.damping.get(lane)[1],
        gravity_scale: cold.gravity_scale.get(lane),
        mass: state.given_masses.get(slot),
        rotation_locked: convert::lock_key(record.locks.axes()),
        translation_locked: state.translation_locks(slot),
        walk: character.map_or([0.0; N], |character| character.walk),
        max_slope: Some(gait.max_slope).filter(|&slope| slope != Gait::<N>::DEFAULT.max_slope),
        step_height: gait.step_height,
        up: gait.up,
        can_sleep: record.can_sleep,
        bullet: record.bullet,
        enabled: record.enabled,
        user_data: record.user_data,
        colliders: state.colliders.of(record).map(|slot| collider(state, slot)).collect(),
    }
}

fn collider(State { colliders, .. }: &State<N, Dim>, slot: u32) -> keys::Collider {
    let row = colliders.pool.row(slot);
    let LocalShape { shape, offset } = &colliders.shapes[row];
    let Material { friction, restitution } = colliders.materials.get(slot);
    let Filter { layers, mask, roles } = colliders.pair_filters[row].filter;
    let surface = colliders.surfaces.get(slot);
    let key = |own: Option<Combine>| RULES.into_iter().find(|rule| Some(rule.1) == own).map(|rule| rule.0);
    keys::Collider {
        shape: convert::shape_key(shape),
        offset: offset.position,
        rotation: convert::rotation_key(offset.rotation),
        density: colliders.given_densities.get(slot),
        friction,
        restitution,
        friction_rule: key(surface.friction_rule),
        restitution_rule: key(surface.restitution_rule),
        rolling_resistance: surface.rolling_resistance,
        one_way: surface.one_way,
        surface_velocity: surface.velocity,
        trigger: roles.has(Roles::TRIGGER),
        swept: roles.has(Roles::SWEPT),
        stops_at_solids: roles.has(Roles::STOPS),
        layers,
        mask,
        enabled: !colliders.proxies[row].has(ColliderProxy::<N>::DISABLED),
        user_data: colliders.pool[slot].user_data,
    }
}

fn particle(all: &Particles<N>, slot: u32) -> keys::Particle {
    let row = all.pool.row(slot);
    let radius = all.radii.get(row);
    keys::Particle {
        radius,
        water: all.is_water(row),
        position: all.positions()[row],
        velocity: wide_vector::get(&all.velocities, row),
        mass: Some(all.masses.get(row)).filter(|&mass| mass != default_mass(radius, all.kinds.get(row), 1.0)),
        layers: all.layers.get(row),
        mask: all.masks.get(row),
        user_data: all.pool[slot],
    }
}
