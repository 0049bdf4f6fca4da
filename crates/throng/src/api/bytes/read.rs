//! From stored records to a state: its settings, bodies, colliders, characters and attractors.
//!
//! The records may hold anything. Each value gets the check that it gets from a user, and each index is
//! checked before it is followed. The engine's own edits then derive the rest, and `validate` has the last
//! word.

use super::{
    super::{Dim, N, Pose, Shape, Snapshot, levels::check_fit},
    State, read_history, read_joints, read_particles,
    records::*,
    shapes,
};
use crate::{
    base::{Error, Floats, Handle, InvalidState, Tolerances, check},
    geometry::{Geometry, PartId},
    math::Dimension,
    state::{
        self, BodyRecord, ColliderProxy, ColliderRecord, Filter, LocalShape, Material, Roles, SetStorage,
        SolverSet, Vacancies,
        validate::{Validity, ensure, is_unit},
    },
};

/// For `map_err`: says whose value was refused.
pub(super) fn refused(what: &'static str, slot: u32) -> impl FnOnce(Error) -> InvalidState {
    move |cause| InvalidState(format!("{what} {slot}: {cause}"))
}

pub(super) fn snapshot(
    contents: Contents,
    world: u32,
    base: Option<&State>,
) -> Result<Snapshot, InvalidState> {
    let Contents { settings, pools, tables, characters, particles, attractors, targets, .. } = contents;
    let [body_pool, collider_pool, joint_pool, particle_pool, attractor_pool] = pools;
    ensure!(world <= Handle::LAST_WORLD, "its id is out of range");
    let mut state = State::new(world);
    set_settings(&mut state, &settings).map_err(|cause| InvalidState(cause.to_string()))?;

    let bodies = in_order_of_row(&tables.bodies.records, "body", |body| body.row)?;
    add_bodies(&mut state, &bodies, body_pool)?;
    add_colliders(&mut state, &bodies, tables.colliders.records, collider_pool, base)?;
    read_joints::add_all(&mut state, &tables.joints.records, joint_pool)?;
    state.derive_masses(bodies.iter().filter_map(|body| Some((body.slot, body.stale_center?))))?;
    characters.iter().try_for_each(|character| add_character(&mut state, character))?;
    targets.iter().try_for_each(|target| add_target(&mut state, target))?;
    read_particles::add_particles(&mut state, &particles, particle_pool, &contents.solver)?;
    add_attractors(&mut state, &attractors, attractor_pool)?;

    let heap = bodies.iter().filter(|body| body.is_in_heap).map(|body| body.slot);
    read_history::set_solver(&mut state, &contents.solver, &contents.kept_manifolds, heap)?;
    read_history::set_contacts(&mut state, &contents.contacts, &contents.events)?;
    read_particles::set_impacts(&mut state, &contents.events.particle_impacts)?;
    read_history::set_overlaps(&mut state, &contents.overlaps);
    read_history::set_sleep(
        &mut state,
        contents.sleep,
        &contents.sleepers,
        &contents.sleeping_contacts,
        &contents.samples,
    )?;
    let mut snapshot = Snapshot {
        is_saved: true,
        state,
        time_step: settings.time_step,
        user_data: contents.user_data,
        ..Snapshot::new()
    };
    read_history::set_events(&mut snapshot, &contents.events)?;
    snapshot.state.validate()?;
    Ok(snapshot)
}

fn set_settings(state: &mut State, settings: &Settings) -> Result<(), Error> {
    state.gravity = check::finite("gravity", settings.gravity)?;
    state.substeps = check::substeps(settings.substeps)?;
    state.tolerances = Tolerances::for_unit(check::length_unit(settings.length_unit)?);
    state.sleepers.allowed = settings.sleep_allowed;
    state.particles.settings = state::particles::Settings {
        substeps: settings.particle_substeps,
        friction: settings.particle_friction,
        restitution: settings.particle_restitution,
        damping: settings.particle_damping,
        viscosity: settings.water_viscosity,
        tension: settings.water_tension,
        impact_speed: settings.particle_impact_speed,
    }
    .checked()?;
    check::not_negative("time step", settings.time_step).map(drop)
}

pub(super) fn in_order_of_row<'a, T>(
    records: &'a [T],
    what: &str,
    row: impl Fn(&T) -> u32,
) -> Result<Vec<&'a T>, InvalidState> {
    let mut ordered = vec![None; records.len()];
    for record in records {
        ordered.get_mut(row(record) as usize).into_iter().for_each(|place| *place = Some(record));
    }
    ordered
        .into_iter()
        .collect::<Option<_>>()
        .ok_or_else(|| InvalidState(format!("a {what} has no row of its own")))
}

/// A pool that is being filled.
pub(super) struct Filling {
    vacancies: Vacancies,
    removed: Vec<Removed>,
}

impl Filling {
    /// Lays out a pool that is to get `count` live slots.
    pub fn start<T: Clone>(
        pool: &mut state::Pool<T>,
        stored: Pool,
        count: usize,
        filler: T,
    ) -> Result<Self, InvalidState> {
        let Pool { slot_count, generations, fresh, free, removed, removed_earlier } = stored;
        let slots = |list: &[Removed]| list.iter().map(|removed| removed.slot).collect();
        let vacancies = Vacancies {
            slot_count,
            generations,
            fresh,
            free,
            removed: slots(&removed),
            removed_earlier: slots(&removed_earlier),
        };
        pool.lay_out(&vacancies, count, filler)?;
        Ok(Self { vacancies, removed: [removed, removed_earlier].concat() })
    }

    /// `remains` makes the value that events read from a removed slot.
    pub fn finish<T: Clone>(self, pool: &mut state::Pool<T>, remains: impl Fn(&Removed) -> T) -> Validity {
        pool.set_vacancies(self.vacancies)?;
        self.removed.iter().for_each(|removed| pool[removed.slot] = remains(removed));
        Ok(())
    }
}

pub(super) fn no_room(cause: Error) -> InvalidState {
    InvalidState(cause.to_string())
}

fn add_bodies(state: &mut State, bodies: &[&Body], pool: Pool) -> Validity {
    let remains = |user_data: u64| BodyRecord::new(state::BodyKind::Static, false, user_data);
    state.bodies.reserve(bodies.len()).map_err(no_room)?;
    let filling = Filling::start(&mut state.bodies.pool, pool, bodies.len(), remains(0))?;
    for body in bodies {
        check_body(body).map_err(refused("body", body.slot))?;
        ensure!(is_unit(body.rotation), "body {} has the rotation {:?}", body.slot, body.rotation);
        ensure!(
            N == 3 || body.rotation_locks == [body.rotation_locks[0]; 3],
            "body {} has the locks of a 3D body",
            body.slot
        );
        state.bodies.pool.choose(body.slot)?;
        add_body(state, body);
    }
    filling.finish(&mut state.bodies.pool, |removed| remains(removed.user_data))
}

fn check_body(body: &Body) -> Result<(), Error> {
    let (force, torque) = body.push.unwrap_or_default();
    check::finite("position", body.position)?;
    check::finite("centre of mass", body.stale_center.unwrap_or_default())?;
    check::finite("force", force)?;
    check::finite("torque", torque)?;
    check::finite("steady spin", body.steady_spin.unwrap_or_default())?;
    check::not_negative("linear damping", body.damping[0])?;
    check::not_negative("angular damping", body.damping[1])?;
    check::offset("gravity scale", body.gravity_scale)?;
    check::not_negative("sleep time", check::bound("sleep time", body.sleep_time)?)?;
    body.mass.map(check::mass).transpose().map(drop)
}

fn add_body(state: &mut State, body: &Body) {
    let slot = state.bodies.insert(BodyRecord {
        asleep: body.asleep,
        locks: state::RotationLocks::new(body.rotation_locks),
        bullet: body.bullet,
        can_sleep: body.can_sleep,
        ..BodyRecord::new(body.kind.into(), body.enabled, body.user_data)
    });
    state.given_masses.set(slot, body.mass);
    state.joints.steady_spins.set(slot, body.steady_spin.unwrap_or_default());
    let row = state.bodies.pool.row(slot);
    let (hot, lane) = state.bodies.hot_mut(row);
    hot.position.set(lane, body.position);
    hot.residual.set(lane, body.position_residual);
    hot.velocity.set(lane, body.velocity);
    hot.sleep_time.set(lane, body.sleep_time);
    let ((force, torque), (cold, lane)) = (body.push.unwrap_or_default(), state.bodies.cold_mut(row));
    cold.rotation.set(lane, body.rotation);
    cold.angular_velocity.set(lane, body.angular_velocity);
    cold.force.set(lane, force);
    cold.torque.set(lane, torque);
    cold.damping.set(lane, body.damping);
    cold.gravity_scale.set(lane, body.gravity_scale);
}

/// The shapes are built in order of slot, and the colliders are then added body by body.
fn add_colliders(
    state: &mut State,
    bodies: &[&Body],
    mut colliders: Vec<Collider>,
    pool: Pool,
    base: Option<&State>,
) -> Validity {
    state.colliders.reserve(colliders.len()).map_err(no_room)?;
    let filling =
        Filling::start(&mut state.colliders.pool, pool, colliders.len(), ColliderRecord::new(0, 0))?;
    let mut waiting: Vec<Option<(&Collider, Shape)>> = vec![None; state.colliders.pool.slot_count()];
    let count = colliders.len();
    for collider in &mut colliders {
        let (slot, source) = (collider.slot, std::mem::replace(&mut collider.shape, ShapeSource::Shared(0)));
        let earlier = |other: u32| Some(&waiting.get(other as usize)?.as_ref()?.1);
        let shape = shapes::build((slot, source), earlier, base)?;
        ensure!((slot as usize) < waiting.len(), "collider slot {slot} is missing");
        waiting[slot as usize] = Some((collider, shape));
    }
    for body in bodies {
        let mut next = body.first_collider;
        while let Some(slot) = next {
            let (collider, shape) = (waiting.get_mut(slot as usize).and_then(Option::take))
                .ok_or_else(|| InvalidState(format!("body {} has a broken list of colliders", body.slot)))?;
            ensure!(
                collider.offset.is_none_or(|(_, rotation)| is_unit(rotation)),
                "collider {slot} has no true rotation"
            );
            state.colliders.pool.choose(slot)?;
            add_collider(state, body.slot, collider, shape).map_err(refused("collider", slot))?;
            next = collider.next;
        }
    }
    ensure!(state.colliders.shapes.len() == count, "a collider has no body");
    for (row, collider) in
        in_order_of_row(&colliders, "collider", |collider| collider.row)?.into_iter().enumerate()
    {
        let present = state.colliders.pool.row(collider.slot);
        if present != row {
            state.colliders.swap_rows(row, present);
        }
    }
    filling.finish(&mut state.colliders.pool, |removed| ColliderRecord::new(removed.body, removed.user_data))
}

fn add_collider(
    State { bodies, colliders, .. }: &mut State,
    body: u32,
    collider: &Collider,
    shape: Shape,
) -> Result<(), Error> {
    let Collider { slot, layers, mask, friction, restitution, density, .. } = *collider;
    Dim::check_shape(&shape)?;
    check_fit(bodies.pool[body].kind, &shape)?;
    let (position, rotation) = collider.offset.unwrap_or(([0.0; N], Dim::IDENTITY));
    let local = LocalShape { shape, offset: Pose { position: check::offset("offset", position)?, rotation } };
    let roles =
        Roles::default().with(Roles::SWEPT, collider.swept).with(Roles::STOPS, collider.stops_at_solids);
    let filter = Filter { layers, mask, roles }.with_trigger(collider.trigger);
    colliders.insert(&mut bodies.pool[body], ColliderRecord::new(body, collider.user_data), local, filter);
    colliders.materials.set(slot, Material { friction, restitution }.checked()?);
    colliders
        .given_densities
        .set(slot, density.map(|density| check::not_negative("density", density)).transpose()?);
    if let Some(Surface { one_way, velocity, rolling_resistance, friction_rule, restitution_rule }) =
        collider.surface
    {
        let [friction_rule, restitution_rule] =
            [friction_rule, restitution_rule].map(|rule| rule.map(Into::into));
        let surface =
            state::Surface { one_way, velocity, rolling_resistance, friction_rule, restitution_rule };
        colliders.surfaces.set(slot, surface.checked()?);
    }
    colliders.proxies[colliders.pool.row(slot)].set_flag(ColliderProxy::<N>::DISABLED, !collider.enabled);
    colliders.refresh(slot, &bodies.pool[body], bodies.view(body));
    Ok(())
}

fn add_character(State { bodies, colliders, characters, .. }: &mut State, character: &Character) -> Validity {
    let Character {
        body,
        walk,
        max_slope,
        step_height,
        up,
        walked,
        bounce,
        is_placed,
        drops,
        is_squeezed,
        ..
    } = *character;
    ensure!(
        bodies.pool.is_live(body) && characters.row(body).is_none(),
        "character {body} has no body of its own"
    );
    let touches = [&character.ground, &character.wall, &character.ceiling, &character.load];
    for Touch { colliders: [own, other], normal, .. } in touches.into_iter().flatten() {
        let is_sound =
            own != other && (*own.max(other) as usize) < colliders.pool.slot_count() && normal.length() < 2.0;
        ensure!(is_sound, "character {body} touches something that is not there");
    }
    let [ground, wall, ceiling, load] = touches.map(|touch| {
        let &Touch { colliders, part, anchor, normal, velocity } = touch.as_ref()?;
        Some(state::TouchRecord { colliders, part: PartId::from_bits(part), anchor, normal, velocity })
    });
    let gait = state::Gait { max_slope, step_height, up }.checked().map_err(refused("character", body))?;
    let walk = check::offset("walk", walk).map_err(refused("character", body))?;
    characters.insert(state::CharacterRecord {
        body,
        gait,
        walk,
        walked,
        bounce,
        ground,
        wall,
        ceiling,
        load,
        is_placed,
        drops,
        is_squeezed,
    });
    characters.refresh(body, bodies.pool[body].solver_set());
    Ok(())
}

fn add_target(
    State { bodies, targets, .. }: &mut State,
    &Target { body, position, rotation }: &Target,
) -> Validity {
    let can_go = |record: &BodyRecord| {
        record.kind == state::BodyKind::Kinematic && record.solver_set() == SolverSet::Moving
    };
    ensure!(
        bodies.pool.is_live(body) && can_go(&bodies.pool[body]) && is_unit(rotation),
        "body {body} cannot go to its target"
    );
    targets.insert(body, (check::finite("target", position).map_err(refused("body", body))?, rotation));
    Ok(())
}

fn add_attractors(State { attractors, .. }: &mut State, stored: &[Attractor], pool: Pool) -> Validity {
    let blank = state::AttractorRecord {
        position: [0.0; N],
        strength: 0.0,
        radius: 1.0,
        falloff: state::Falloff::Fading,
    };
    let filling = Filling::start(attractors, pool, stored.len(), blank)?;
    for &Attractor { slot, falloff, position, strength, radius } in stored {
        let record = state::AttractorRecord { position, strength, radius, falloff: falloff.into() };
        attractors.choose(slot)?;
        attractors.insert(record.checked().map_err(refused("attractor", slot))?, 0);
    }
    filling.finish(attractors, |_| blank)
}
