//! What a character means to do in a step, and the velocity that its proxy gets for that.
//!
//! A character's velocity is its *walk* plus its *drift*. The drift is momentum: gravity, forces and impulses
//! change it. On the ground it is the ground's velocity and a *slip*, which fades.

use throng_exec::{greater, lesser};

use crate::{
    base::check::MAX_LENGTH,
    geometry::{Geometry, Skin},
    math::{
        self, dot,
        vector64::{Point, across, add_scaled, between, length, negate, normalize, to_f32, to_f64},
    },
    mover::{Foothold, Limits, Stance},
    solver::ForceField,
    state::{CharacterRecord, Roles, SolverSet, State, TouchRecord},
};

/// A slip, and the drift of a weightless character, fade at this rate per second.
const GRIP_RATE: f64 = 8.0;

/// A character pushes with up to this many times its weight.
const PUSH_PER_WEIGHT: f64 = 2.0;

/// A speed below this many sizes per second is taken for none.
const MIN_SPEED_PER_SIZE: f64 = 1e-3;

/// How a character begins a step.
#[derive(Clone, Copy)]
pub(super) struct Intent<const N: usize> {
    pub body: u32,
    pub start: Point<N>,
    pub limits: Limits<N>,
    pub is_weightless: bool,
    /// The ground that it began on, if that is still there.
    pub ground: Option<TouchRecord<N>>,
    /// The walk, less any part that the character cannot make.
    pub walk: Point<N>,
    pub drift: Point<N>,
    /// The acceleration from gravity and attractors, and that from forces.
    pub free_fall: Point<N>,
    pub thrust: Point<N>,
    /// 0 along each axis that is locked, and 1 along the others.
    pub freedom: Point<N>,
    pub damping: f64,
    pub mass: f64,
    pub course: Course<N>,
    /// What a character under this one adds to its velocity by jumping.
    lift: Point<N>,
    /// Whether one that stands on this has met a ceiling.
    pub is_held_down: bool,
    /// These three are the body's, from before the step changed them.
    pub sleep_time: f32,
    velocity: [f32; N],
    force: [f32; N],
}

/// How a character would move if nothing were in its way.
#[derive(Clone, Copy)]
pub(super) struct Course<const N: usize> {
    pub stance: Stance<N>,
    /// The drift at the end of the step. While standing, it is relative to the ground.
    pub drift: Point<N>,
    /// The displacement that is due to the drift, and to the ground's velocity.
    pub passive: Point<N>,
    /// The whole displacement.
    pub travel: Point<N>,
}

/// A character's up, as a unit vector. Without a gravity of its own, it still knows which way the world's is.
pub(crate) fn up_of<const N: usize, D: Geometry<N>>(
    state: &State<N, D>,
    record: &CharacterRecord<N>,
) -> Option<Point<N>> {
    let body = state.bodies.view(record.body);
    let sign = if body.cold.gravity_scale.get(body.lane()) < 0.0 { 1.0 } else { -1.0 };
    normalize(record.gait.up.map_or(math::scale(to_f64(state.gravity), sign), to_f64))
}

/// The skin of a body's largest solid.
pub(crate) fn skin_of<const N: usize, D: Geometry<N>>(state: &State<N, D>, body: u32) -> Skin {
    let skins = solid_rows(state, body).map(|row| Skin::of::<N, D>(&state.colliders.shapes[row].shape, 0.0));
    let largest = skins.reduce(|best, next| if next.size > best.size { next } else { best });
    largest.unwrap_or(Skin::new(0.0, state.tolerances.unit.into()))
}

/// The rows of a body's enabled solids.
pub(super) fn solid_rows<const N: usize, D: Geometry<N>>(
    State { bodies, colliders, .. }: &State<N, D>,
    body: u32,
) -> impl Iterator<Item = usize> {
    colliders.of(&bodies.pool[body]).map(|slot| colliders.pool.row(slot)).filter(|&row| {
        colliders.sets.of(row) != SolverSet::Disabled
            && colliders.pair_filters[row].filter.roles.has(Roles::SOLID)
    })
}

/// The velocity of a collider's body at a `point` of the world.
pub(super) fn velocity_at<const N: usize, D: Geometry<N>>(
    state: &State<N, D>,
    row: usize,
    point: Point<N>,
) -> Point<N> {
    if state.colliders.sets.of(row) != SolverSet::Moving {
        return [0.0; N];
    }
    let body = state.bodies.view(state.colliders.owners[row]);
    let center = to_f64(D::rotate(body.pose().rotation, body.cold.center.get(body.lane())));
    let arm = between(math::add(body.hot.precise_position(body.lane()), center), point);
    let spin = D::angular_cross(body.cold.angular_velocity.get(body.lane()), to_f32(arm));
    bounded(math::add(to_f64(body.hot.velocity.get(body.lane())), to_f64(spin)))
}

/// Keeps a vector within the lengths that the engine allows, and takes NaN for zero.
pub(super) fn bounded<const N: usize>(vector: Point<N>) -> Point<N> {
    vector.map(|x| if x.is_nan() { 0.0 } else { x.clamp(-f64::from(MAX_LENGTH), MAX_LENGTH.into()) })
}

impl<const N: usize> Intent<N> {
    pub fn new<D: Geometry<N>>(state: &State<N, D>, field: &ForceField<N>, row: usize, dt: f32) -> Self {
        let record = &state.characters.records[row];
        let body = state.bodies.view(record.body);
        let (hot, cold, lane) = (body.hot, body.cold, body.lane());
        let (velocity, force, gravity_scale) =
            (hot.velocity.get(lane), cold.force.get(lane), cold.gravity_scale.get(lane));
        let mut free_fall = math::scale(to_f64(field.gravity), f64::from(gravity_scale));
        if !field.attractors.is_empty() {
            free_fall = math::add(free_fall, to_f64(field.add_attraction_at([0.0; N], body.position())));
        }
        let up = up_of(state, record);
        let limits = Limits::new(&record.gait, up, skin_of(state, record.body));
        let is_weightless = up.is_none() || gravity_scale == 0.0;
        let inverse_mass = f64::from(cold.inverse_mass.get(lane));
        let freedom = state.translation_locks(record.body).map(|is_locked| f64::from(!is_locked));
        let free = |vector: Point<N>| math::mul(bounded(vector), freedom);
        let mut intent = Self {
            body: record.body,
            start: hot.precise_position(lane),
            limits,
            is_weightless,
            ground: record.ground.filter(|ground| state.colliders.pool.is_live(ground.colliders[1])),
            walk: free(if is_weightless {
                to_f64(record.walk)
            } else {
                across(to_f64(record.walk), limits.up)
            }),
            drift: free(between(to_f64(record.walked), to_f64(velocity))),
            free_fall: free(free_fall),
            thrust: free(math::scale(to_f64(force), inverse_mass)),
            freedom,
            damping: cold.damping.get(lane)[0].into(),
            mass: 1.0 / greater(inverse_mass, f32::MIN_POSITIVE.into()),
            course: Course { stance: Stance::Airborne, drift: [0.0; N], passive: [0.0; N], travel: [0.0; N] },
            lift: [0.0; N],
            is_held_down: false,
            sleep_time: hot.sleep_time.get(lane),
            velocity,
            force,
        };
        intent.course = intent.course_with(record, [0.0; N], dt.into());
        intent
    }

    /// The course, if joints change the character's velocity by a `tug`.
    pub fn course_with(&self, record: &CharacterRecord<N>, tug: Point<N>, dt: f64) -> Course<N> {
        let up = self.limits.up;
        let min_speed = MIN_SPEED_PER_SIZE * self.limits.skin.size;
        let gain = math::scale(math::add(self.free_fall, self.thrust), dt);
        let faded = |velocity: Point<N>| {
            let left = math::scale(velocity, 1.0 / (1.0 + (GRIP_RATE + self.damping) * dt));
            if length(left) < min_speed { [0.0; N] } else { left }
        };
        let course = |stance: Stance<N>, drift: Point<N>, mean_velocity: Point<N>| {
            let passive = bounded(math::scale(mean_velocity, dt));
            Course {
                stance,
                drift: bounded(drift),
                passive,
                travel: bounded(add_scaled(passive, self.walk, dt)),
            }
        };
        if self.is_weightless {
            let drift = math::add(faded(math::add(self.drift, gain)), tug);
            return course(Stance::Weightless, drift, drift);
        }
        if let Some(ground) = self.ground.filter(|_| !record.drops) {
            let slip = between(to_f64(ground.velocity), self.drift);
            if dot(math::add(math::add(slip, gain), tug), up) <= min_speed {
                let slip = across(math::add(faded(across(add_scaled(slip, self.thrust, dt), up)), tug), up);
                let foothold = Foothold { point: to_f64(ground.anchor), normal: to_f64(ground.normal) };
                return course(Stance::Standing(foothold), slip, math::add(to_f64(ground.velocity), slip));
            }
        }
        // The mean of the two velocities gives the exact parabola, so a jump is as high at any time step.
        let drift = math::add(math::scale(math::add(self.drift, gain), 1.0 / (1.0 + self.damping * dt)), tug);
        let is_unknown = record.is_placed && dot(drift, up) <= 0.0;
        let stance = if is_unknown { Stance::Unknown } else { Stance::Airborne };
        course(stance, drift, math::scale(math::add(self.drift, drift), 0.5))
    }

    /// The collider that it stands on.
    pub fn footing(&self) -> Option<u32> {
        let ground = self.ground.filter(|_| matches!(self.course.stance, Stance::Standing(_)));
        ground.map(|ground| ground.colliders[1])
    }

    /// Makes a standing character go up with the one at the `foot` of its stack, or stop if that is held
    /// down.
    pub fn rise_with(&mut self, foot: &Self, dt: f64) {
        let (up, travel) = (self.limits.up, foot.course.passive);
        let Some(ground) = self.ground.as_mut().filter(|_| dot(travel, up) > 0.0) else { return };
        let speed = if foot.is_held_down { 0.0 } else { dot(travel, up) / dt };
        let lift = math::scale(up, speed - dot(to_f64(ground.velocity), up));
        self.lift = math::mul(bounded(lift), self.freedom);
        ground.velocity = to_f32(math::add(to_f64(ground.velocity), self.lift));
        self.course.passive = bounded(add_scaled(self.course.passive, self.lift, dt));
        self.course.travel = bounded(add_scaled(self.course.travel, self.lift, dt));
    }

    /// The velocity at which a standing character means to go along its ground.
    pub fn stride_velocity(&self) -> Point<N> {
        let Stance::Standing(ground) = self.course.stance else { return [0.0; N] };
        self.along(math::add(self.walk, self.course.drift), ground.normal)
    }

    /// A level vector, lifted into the plane of the ground that has this `normal`.
    pub fn along(&self, level: Point<N>, normal: Point<N>) -> Point<N> {
        let Limits { up, min_rise, .. } = self.limits;
        add_scaled(level, up, -dot(level, normal) / greater(dot(up, normal), min_rise))
    }

    /// The velocity of a conveyor's surface over its body, where it has this `normal`. As in a walk, its
    /// level part counts on the ground, so the character is not slowed as it rolls off the end.
    pub fn belt_velocity<D: Geometry<N>>(
        &self,
        state: &State<N, D>,
        row: usize,
        normal: Point<N>,
    ) -> Point<N> {
        let State { bodies, colliders, .. } = state;
        let velocity = colliders.surfaces.get(colliders.proxies[row].slot()).velocity;
        if velocity == [0.0; N] {
            return [0.0; N];
        }
        let pose = bodies.pose(colliders.owners[row]).then(colliders.shapes[row].offset);
        let (velocity, up) = (to_f64(D::rotate(pose.rotation, velocity)), self.limits.up);
        if dot(normal, up) >= self.limits.min_rise {
            self.along(across(velocity, up), normal)
        } else {
            across(velocity, normal)
        }
    }

    /// The point of the ground whose motion the character takes, for a `foothold` that is measured from its
    /// origin. It is straight below that, as a flat sole has no one point of contact.
    pub fn carried_point(&self, foothold: Point<N>) -> Point<N> {
        math::scale(self.limits.up, dot(foothold, self.limits.up))
    }

    /// The velocity with which the character runs into whatever it meets.
    pub fn velocity(&self) -> Point<N> {
        match (self.course.stance, self.ground) {
            (Stance::Standing(_), Some(ground)) => math::add(to_f64(ground.velocity), self.stride_velocity()),
            _ => math::add(self.drift, self.walk),
        }
    }

    /// The velocity with which it ended the last step, and any lift.
    pub fn last_velocity(&self) -> Point<N> {
        bounded(math::add(to_f64(self.velocity), self.lift))
    }

    pub fn steer_proxy<D: Geometry<N>>(&self, state: &mut State<N, D>, row: usize, dt: f32) {
        let mut velocity = match (self.course.stance, self.ground) {
            // The game may have given the ground another velocity since the last step.
            (Stance::Standing(foothold), Some(ground)) => {
                let under = state.colliders.pool.row(ground.colliders[1]);
                let of_body =
                    velocity_at(state, under, math::add(self.start, self.carried_point(foothold.point)));
                let of_surface = math::add(of_body, self.belt_velocity(state, under, foothold.normal));
                let bounce = state.characters.records[row].bounce.into();
                add_scaled(math::add(of_surface, self.stride_velocity()), self.limits.up, bounce)
            }
            (Stance::Weightless, _) => math::add(self.course.drift, self.walk),
            _ => self.velocity(),
        };
        let body_row = state.bodies.pool.row(self.body);
        // A new velocity in every step would be an unlimited force. So against a load, the proxy starts at
        // that load's speed, and makes up the rest with the force that it has.
        if let Some(load) = state.characters.records[row].load {
            let normal = to_f64(load.normal);
            let level = if self.is_weightless { normal } else { across(normal, self.limits.up) };
            let ahead = normalize(negate(level)).unwrap_or([0.0; N]);
            let excess = greater(dot(between(to_f64(load.velocity), velocity), ahead), 0.0);
            let strength = if self.is_weightless {
                GRIP_RATE * length(self.walk)
            } else {
                PUSH_PER_WEIGHT * length(self.free_fall)
            };
            velocity = add_scaled(velocity, ahead, -excess);
            let force =
                add_scaled(to_f64(self.force), ahead, self.mass * lesser(strength, excess / f64::from(dt)));
            let (cold, lane) = state.bodies.cold_mut(body_row);
            cold.force.set(lane, to_f32(force));
        }
        let (hot, lane) = state.bodies.hot_mut(body_row);
        hot.velocity.set(lane, to_f32(bounded(velocity)));
    }

    pub fn restore_proxy<D: Geometry<N>>(&self, state: &mut State<N, D>) {
        let row = state.bodies.pool.row(self.body);
        let (hot, lane) = state.bodies.hot_mut(row);
        hot.velocity.set(lane, self.velocity);
        state.bodies.cold_mut(row).0.force.set(lane, self.force);
    }

    /// How far along each axis the character may end from where its proxy is predicted to.
    pub fn margin(&self) -> [f32; N] {
        let stride = length(between(self.course.passive, self.course.travel));
        let height = match self.course.stance {
            Stance::Standing(_) | Stance::Unknown => self.limits.snap_distance(stride),
            Stance::Airborne | Stance::Weightless => 0.0,
        };
        to_f32(self.limits.up.map(|part| part.abs() * height + stride + 0.0625 * self.limits.skin.size))
    }
}
