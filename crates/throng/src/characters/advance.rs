//! One character's move, what it has met, and how fast it goes afterwards.

use throng_exec::{greater, lesser};

use super::{
    intent::{Course, Intent, bounded, velocity_at},
    neighbours::Neighbours,
    surroundings::Surroundings,
};
use crate::{
    geometry::Geometry,
    math::{
        self, dot,
        vector64::{Point, across, add_scaled, between, length, negate, to_f32, to_f64},
    },
    mover::{Firmness, Hit, Mover, MoverBuffers, Outcome, Request, Scenery, Stance},
    state::{CharacterRecord, Contact, ContactKey, ContactStatus, Roles, State, TouchRecord},
};

/// A move of less than this fraction of the tolerance is rounding error, and is not made.
const MIN_MOVE: f64 = 1e-2;

/// The result of a step for one character.
#[derive(Clone, Copy)]
pub(super) struct Advance<const N: usize> {
    record: CharacterRecord<N>,
    position: Point<N>,
    velocity: [f32; N],
    sleep_time: f32,
}

/// A character that has moved, and what its results are worked out from.
struct Arrival<'a, const N: usize, D: Geometry<N>> {
    state: &'a State<N, D>,
    intents: &'a [Intent<N>],
    intent: &'a Intent<N>,
    surroundings: Surroundings<'a, N, D>,
    course: Course<N>,
    request: Request<N>,
    outcome: Outcome<N>,
    dt: f64,
}

impl<const N: usize> Advance<N> {
    /// Moves the character in a row, without changing the state, and adds what it meets to the `touches`.
    pub fn of<D: Geometry<N>>(
        state: &State<N, D>,
        (intents, neighbours): (&[Intent<N>], &Neighbours<N, D>),
        row: usize,
        dt: f32,
        buffers: &mut MoverBuffers<N, D>,
        touches: &mut Vec<Contact<N, D>>,
    ) -> Self {
        let (intent, record) = (&intents[row], &state.characters.records[row]);
        let surroundings = Surroundings::new(state, intents, row, neighbours.of(row));
        let yielded =
            between(intent.start, state.bodies.precise_position(state.bodies.pool.row(intent.body)));
        let course = tugged_course(state, intent, record, yielded, dt.into());
        let mut request = Request {
            stance: course.stance,
            carry: [0.0; N],
            translation: course.travel,
            yielded,
            drops: record.drops,
        };
        if let Some(ground) = intent.ground.filter(|_| record.drops) {
            // It must first go down with its platform, or it would not get into that.
            request.carry = surroundings.travel_of(state.colliders.pool.row(ground.colliders[1]), [0.0; N]);
            request.translation = between(request.carry, course.travel);
        } else if let (Stance::Standing(foothold), Some(ground)) = (course.stance, intent.ground) {
            let under = state.colliders.pool.row(ground.colliders[1]);
            let own = math::add(
                math::add(intent.walk, course.drift),
                intent.belt_velocity(state, under, foothold.normal),
            );
            request.translation = bounded(math::scale(own, f64::from(dt)));
            request.carry = if state.colliders.pair_filters[under].filter.roles.has(Roles::CHARACTER) {
                bounded(math::scale(to_f64(ground.velocity), f64::from(dt)))
            } else {
                surroundings.travel_of(under, intent.carried_point(foothold.point))
            };
        }
        buffers.hits.clear();
        let mut outcome = if surroundings.solid_count() == 0 {
            Outcome { translation: course.travel, recovery: [0.0; N], ground: None, is_squeezed: false }
        } else {
            Mover::new(&state.colliders, &surroundings, buffers, intent.limits, intent.start).run(&request)
        };
        outcome.translation = math::mul(bounded(outcome.translation), intent.freedom);
        let is_idle = request.carry == [0.0; N] && intent.walk == [0.0; N] && outcome.ground.is_some();
        if is_idle && length(outcome.translation) < MIN_MOVE * intent.limits.skin.tolerance {
            outcome.translation = [0.0; N];
        }
        Arrival { state, intents, intent, surroundings, course, request, outcome, dt: dt.into() }.conclude(
            record,
            &buffers.hits,
            touches,
        )
    }

    pub fn store<D: Geometry<N>>(&self, state: &mut State<N, D>, row: usize) {
        state.characters.records[row] = self.record;
        let (hot, lane) = state.bodies.hot_mut(state.bodies.pool.row(self.record.body));
        hot.set_precise_position(lane, self.position);
        hot.velocity.set(lane, self.velocity);
        hot.sleep_time.set(lane, self.sleep_time);
    }
}

/// The course of a character, with what its joints have done to its proxy.
fn tugged_course<const N: usize, D: Geometry<N>>(
    state: &State<N, D>,
    intent: &Intent<N>,
    record: &CharacterRecord<N>,
    yielded: Point<N>,
    dt: f64,
) -> Course<N> {
    let State { bodies, joints, .. } = state;
    let ropes = joints.of(intent.body).filter(|&slot| !joints.pool[slot].is_translation_lock());
    let force = ropes.fold([0.0; N], |sum, slot| {
        let sign = if joints.pool[slot].bodies[1] == intent.body { 1.0 } else { -1.0 };
        add_scaled(sum, to_f64(joints.loads[joints.pool.row(slot)].force), sign)
    });
    if force == [0.0; N] {
        return intent.course;
    }
    let course = intent.course_with(record, bounded(math::scale(force, dt / intent.mass)), dt);
    if matches!(course.stance, Stance::Standing(_)) {
        return course;
    }
    // Off the ground, the solver's own result keeps the joint exactly.
    let body = bodies.view(intent.body);
    let drift = bounded(between(intent.walk, to_f64(body.hot.velocity.get(body.lane()))));
    Course { drift, travel: bounded(yielded), ..course }
}

impl<const N: usize, D: Geometry<N>> Arrival<'_, N, D> {
    fn conclude(
        &self,
        before: &CharacterRecord<N>,
        hits: &[Hit<N>],
        touches: &mut Vec<Contact<N, D>>,
    ) -> Advance<N> {
        let Self { state, intent, outcome, .. } = self;
        let (up, min_rise) = (intent.limits.up, intent.limits.min_rise);
        let position = math::add(intent.start, outcome.translation);
        let ground = outcome.ground.map(|hit| {
            self.touch(
                &hit,
                math::add(position, intent.carried_point(between(outcome.translation, hit.point))),
            )
        });
        let mut record = CharacterRecord {
            ground,
            bounce: ground.map_or(0.0, |ground| self.bounce(&ground)),
            wall: None,
            ceiling: None,
            load: None,
            is_placed: false,
            drops: false,
            is_squeezed: outcome.is_squeezed,
            ..*before
        };
        let mut drift = self.course.drift;
        if let (Stance::Standing(_), Some(left)) = (self.course.stance, intent.ground) {
            drift = math::add(drift, to_f64(ground.unwrap_or(left).velocity));
        } else if let Some(ground) = ground.filter(|_| !intent.is_weightless) {
            drift = self.landed(drift, to_f64(ground.velocity));
        }
        let first_touch = touches.len();
        touches.extend(ground.map(|ground| self.contact(&ground, position)));
        for hit in hits {
            let touch = self.touch(hit, math::add(intent.start, hit.point));
            let contact = self.contact(&touch, position);
            if touches[first_touch..].iter().all(|other| other.key != contact.key) {
                touches.push(contact);
            }
            let rise = dot(hit.normal, up);
            // Of several, the one that it walks into the most squarely is kept.
            let keep = |kept: &mut Option<TouchRecord<N>>| {
                let opposition = |touch: &TouchRecord<N>| -dot(to_f64(touch.normal), intent.walk);
                *kept = kept.filter(|kept| opposition(kept) >= opposition(&touch)).or(Some(touch));
            };
            if intent.limits.is_ceiling(hit.normal) {
                keep(&mut record.ceiling);
            } else if intent.limits.is_wall(hit.normal) {
                keep(&mut record.wall);
            }
            if hit.firmness == Firmness::Dynamic && (intent.is_weightless || rise.abs() < min_rise) {
                keep(&mut record.load);
            }
            if ground.is_none() || intent.is_weightless {
                let closing = -dot(between(to_f64(touch.velocity), drift), hit.barrier);
                drift = if closing > 0.0 { add_scaled(drift, hit.barrier, closing) } else { drift };
            }
        }

        let walked = self.walked(drift, ground, hits.is_empty());
        record.walked = to_f32(walked);
        let is_still = state.sleepers.allowed
            && intent.walk == [0.0; N]
            && (ground.is_some() || intent.is_weightless)
            && length(outcome.translation) <= self.still_speed() * self.dt;
        Advance {
            record,
            position,
            velocity: to_f32(bounded(math::add(drift, walked))),
            sleep_time: if is_still { intent.sleep_time + self.dt as f32 } else { 0.0 },
        }
    }

    /// How much faster than its `drift` the character has gone. Being lifted on to a step, or out of an
    /// overlap, is no speed.
    fn walked(&self, drift: Point<N>, ground: Option<TouchRecord<N>>, is_free: bool) -> Point<N> {
        let Self { intent, request, outcome, .. } = self;
        let mut level = intent.walk;
        if !is_free {
            let moved = match request.stance {
                Stance::Standing(_) => between(outcome.recovery, outcome.translation),
                _ if outcome.recovery != [0.0; N] => return [0.0; N],
                _ => outcome.translation,
            };
            level = between(drift, math::scale(moved, 1.0 / self.dt));
            level = if intent.is_weightless { level } else { across(level, intent.limits.up) };
        }
        bounded(match ground {
            Some(ground) if !intent.is_weightless => intent.along(level, to_f64(ground.normal)),
            _ => level,
        })
    }

    /// The drift after landing. It skids with its own momentum, but grips ground that moves under it at once.
    fn landed(&self, drift: Point<N>, of_ground: Point<N>) -> Point<N> {
        let slip = across(between(of_ground, drift), self.intent.limits.up);
        let own_share = lesser(greater(dot(drift, slip) / dot(slip, slip), 0.0), 1.0);
        add_scaled(of_ground, slip, own_share)
    }

    fn bounce(&self, ground: &TouchRecord<N>) -> f32 {
        if !(self.is_on_a_body() && matches!(self.course.stance, Stance::Standing(_))) {
            return 0.0;
        }
        let proxy = self.state.bodies.view(self.intent.body);
        let expected = math::add(to_f64(ground.velocity), self.intent.stride_velocity());
        let excess = between(expected, to_f64(proxy.hot.velocity.get(proxy.lane())));
        dot(bounded(excess), self.intent.limits.up) as f32
    }

    fn is_on_a_body(&self) -> bool {
        self.outcome.ground.is_some_and(|ground| ground.firmness == Firmness::Dynamic)
    }

    /// On a body, a character is as still as that is. Otherwise it must not move at all.
    fn still_speed(&self) -> f64 {
        if self.is_on_a_body() { self.state.tolerances.sleep_speed.into() } else { 0.0 }
    }

    /// The velocity is that of the solid at a `point` of the world.
    fn touch(&self, hit: &Hit<N>, point: Point<N>) -> TouchRecord<N> {
        let State { colliders, characters, .. } = self.state;
        let (own, row) = (self.surroundings.row_of(hit.solid as usize), colliders.pool.row(hit.slot));
        let velocity =
            match characters.row(colliders.owners[row]).filter(|_| hit.firmness == Firmness::Character) {
                Some(other) => self.intents[other].last_velocity(),
                None => velocity_at(self.state, row, point),
            };
        TouchRecord {
            colliders: [colliders.proxies[own].slot(), hit.slot],
            part: hit.part,
            anchor: to_f32(bounded(between(self.outcome.translation, hit.point))),
            normal: to_f32(hit.normal),
            velocity: to_f32(math::add(velocity, self.intent.belt_velocity(self.state, row, hit.normal))),
        }
    }

    /// The impulse is the one that stops the character's approach, and bears its weight.
    fn contact(&self, touch: &TouchRecord<N>, position: Point<N>) -> Contact<N, D> {
        let (intent, inward) = (self.intent, negate(to_f64(touch.normal)));
        let speed = dot(between(to_f64(touch.velocity), intent.velocity()), inward);
        let gain = dot(math::add(intent.free_fall, intent.thrust), inward) * self.dt;
        contact_of(touch, position, speed, intent.mass * (speed + gain))
    }
}

/// The contact of a character that is at `position`.
pub(super) fn contact_of<const N: usize, D: Geometry<N>>(
    touch: &TouchRecord<N>,
    position: Point<N>,
    approach_speed: f64,
    impulse: f64,
) -> Contact<N, D> {
    let [own, other] = touch.colliders;
    let positive = |value: f64| if value > 0.0 { math::saturate(value) } else { 0.0 };
    Contact {
        key: ContactKey::new([own.min(other), own.max(other)], 0),
        part: touch.part,
        normal: math::scale(touch.normal, if own < other { -1.0 } else { 1.0 }),
        point: to_f32(math::add(position, to_f64(touch.anchor))),
        approach_speed: positive(approach_speed),
        impulse: positive(impulse),
        status: ContactStatus::Touching,
        ..Contact::default()
    }
}
