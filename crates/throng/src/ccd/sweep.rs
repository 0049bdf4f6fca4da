//! Sweeping two colliders along their paths: whether they met, and where that leaves the body that gives way.
//!
//! Colliders that start apart are swept whole, with their rotations. Colliders that start in touch have a
//! contact that knows more than the sweep does, and a sweep of their whole shapes would hold them still. They
//! count as tunnelling only if the smaller one's *inner shape*, the collider at half its size, reaches the
//! other. A collider that slides along a surface, or that a contact has stopped, never gets that deep.

use std::cmp::Ordering;

use throng_exec::{List, greater, lesser};

use super::{
    obstacles::Obstacles,
    path::{Path, Placement, Starts},
    suspects::{Exit, Suspect},
    time_of_impact::{Moment, MovingShape, ShapePair},
};
use crate::{
    broad::INNER_SCALE,
    geometry::{Convex, Geometry},
    math::{
        self, dot,
        vector64::{Point, add_scaled, between, length, to_f64},
    },
    narrow::one_way_stops,
    state::{ColliderProxy, ContactKey, ContactStatus, Purpose, SolverSet, State},
};

/// A body that leaves an overlap at up to this multiple of the maximum push speed is being pushed out by the
/// solver.
const PUSH_SPEED_MARGIN: f32 = 1.5;

/// A bend that takes a path less than this fraction of the slop off the straight line is left out.
const MIN_BEND: f64 = 0.2;

/// However small and thin a shape is, its contacts may sag by this fraction of the slop.
const MIN_SAG: f64 = 0.2;

/// An inner shape that is within this fraction of the solved depth from the other shape is in touch with it.
const BREACH_MARGIN: f64 = 0.1;

/// A stray that runs into a body this many times lighter carries it along, and is not held back.
const OUTWEIGHING_RATIO: f32 = 8.0;

/// Nobody sees a body stand still that loses less than this fraction of its outer radius.
const MIN_SKID: f64 = 0.25;

/// A body that starts this fraction of its inner radius deep in a piece of a one-way level is passing
/// through.
const PASSING_DEPTH: f64 = 0.25;

/// A wall faces a body that moves within 60° of straight at it.
const FACING_COSINE: f64 = 0.5;

/// How deep a collider may go into another before that counts as an impact.
#[derive(Clone, Copy)]
struct Depths {
    /// For a pair that the solver had: half the inner radius, so that the soft contact is left to do its
    /// work. A thin shape gets a hundredth of its outer radius instead, which bounds the iterations.
    solved: f64,
    /// For a stray and what the solver did not know of: a twenty-fifth of the outer radius, and at most the
    /// slop. That lets it cross the seams of a floor, and misses only the thinnest graze.
    unsolved: f64,
}

impl Depths {
    fn of<const N: usize, D: Geometry<N>>(shape: &MovingShape<'_, N, D>, slop: f32) -> Self {
        let outer_radius = shape.outer_radius();
        let solved = greater(f64::from(INNER_SCALE) * shape.inner_radius(), 0.01 * outer_radius);
        Self { solved, unsolved: lesser(lesser(0.04 * outer_radius, slop.into()), solved) }
    }
}

/// How two colliders met.
#[derive(Clone, Copy)]
enum Meeting<const N: usize> {
    /// They started apart, and were about to touch at this moment.
    Touch(Moment<N>),
    /// They started in touch, and the smaller one's inner shape reached the other at this moment. It belongs
    /// back where it started, and moved out by `lift`.
    Breach { moment: Moment<N>, lift: Point<N> },
}

/// What a suspect is swept against.
#[derive(Clone, Copy, PartialEq)]
enum Target {
    Ground,
    /// A dynamic solid that keeps to its path.
    Bystander,
    /// A stray, which finds the same impact in its own sweep. Both give way.
    Stray,
}

/// A shape that is over this many times as long as another is the larger of the two, however thin it is.
const MAX_LENGTH_RATIO: f64 = 4.0;

/// An impact that holds a body back.
#[derive(Clone, Copy)]
pub(super) struct Impact<const N: usize, D: Geometry<N>> {
    /// The body's row.
    pub body: usize,
    /// The slots of the two colliders, which break ties.
    slots: [u32; 2],
    time: f64,
    /// The path that the body takes instead, from the last moment at which it is known to be clear.
    pub detour: Path<N, D>,
    /// The slot of a body of ground that the detour keeps clear of, as it rides along with it.
    pub carrier: Option<u32>,
    /// The normal of the ground that stops the body, or the front of its queue. It is zero if none does.
    pub wall: Point<N>,
    /// Whether the body gives way to a far heavier one, or was being pushed along by one.
    pub is_carried: bool,
    /// The inverse mass of the far heavier body that pushes this one along, directly or through others. It
    /// runs into what is ahead as if it had that mass.
    pub pusher: Option<f32>,
}

impl<const N: usize, D: Geometry<N>> Impact<N, D> {
    /// Whether the body is pushed along, or carried into a wall. It must then move what is ahead of it, or
    /// stop what is behind.
    pub fn is_driven(&self) -> bool {
        self.pusher.is_some() || self.is_carried && self.wall != [0.0; N]
    }

    /// Orders impacts from the earliest, in a way that does not depend on how they were found.
    pub fn compare(&self, other: &Self) -> Ordering {
        // Adding zero clears the sign of a zero, on which no result may depend.
        (self.time + 0.0).total_cmp(&(other.time + 0.0)).then(self.slots.cmp(&other.slots))
    }
}

/// All that a sweep reads.
pub(super) struct Sweeper<'a, const N: usize, D: Geometry<N>> {
    pub state: &'a State<N, D>,
    starts: &'a Starts<N, D>,
    exits: &'a [Exit<N>],
    dt: f32,
}

impl<'a, const N: usize, D: Geometry<N>> Sweeper<'a, N, D> {
    pub fn new(state: &'a State<N, D>, starts: &'a Starts<N, D>, exits: &'a [Exit<N>], dt: f32) -> Self {
        Self { state, starts, exits, dt }
    }

    /// The collider in a row, on the path that its body has taken.
    pub fn shape(&self, row: usize) -> MovingShape<'a, N, D> {
        let State { bodies, colliders, tolerances, .. } = self.state;
        let body = colliders.owners[row];
        let body_row = bodies.pool.row(body);
        let path = if bodies.sets.of(body_row) == SolverSet::Moving {
            let is_round = colliders.proxies[row].has(ColliderProxy::<N>::CENTERED_BALL)
                && bodies.pool[body].collider_count == 1;
            let tolerance = MIN_BEND * f64::from(tolerances.slop);
            Path::taken(bodies, self.starts, body_row, is_round, tolerance, self.dt)
        } else {
            Path::at_rest(bodies, body_row)
        };
        MovingShape::new(colliders, row, path)
    }

    /// The rows of the enabled solids of the moving body in a slot.
    pub fn solids_of(&self, body: u32) -> impl Iterator<Item = usize> + use<'a, N, D> {
        let State { bodies, colliders, .. } = self.state;
        colliders.of(&bodies.pool[body]).map(|slot| colliders.pool.row(slot)).filter(|&row| {
            colliders.sets.of(row) == SolverSet::Moving
                && colliders.proxies[row].has(ColliderProxy::<N>::SOLID)
        })
    }

    pub fn may_collide(&self, a: usize, b: usize) -> bool {
        let State { colliders, joints, .. } = self.state;
        colliders.pair_filters[a].may_pair_with(&colliders.pair_filters[b], Purpose::Contacts)
            && joints.allow_contact(colliders.owners[a], colliders.owners[b])
    }

    /// Adds the first impact that holds a suspect back, and those of the light bodies that it runs into
    /// before that.
    pub fn find_impacts(&self, obstacles: &Obstacles<N>, suspect: Suspect, impacts: &mut List<Impact<N, D>>) {
        let own = self.shape(suspect.row as usize);
        let corridor = own.corridor();
        let mut first: Option<Impact<N, D>> = None;
        let count = impacts.len();
        let mut sweep = |other: usize, target: Target| {
            if !self.may_collide(own.row, other) {
                return;
            }
            self.shape(other).for_each_piece(&corridor, |other| {
                if target == Target::Bystander && self.outweighs(own.row, other.row) {
                    impacts.extend(self.pushed_along(other, &own, true));
                } else if let Some(impact) = self.impact(&own, other, target, suspect.is_stray)
                    && first.as_ref().is_none_or(|first| impact.compare(first).is_lt())
                {
                    first = Some(impact);
                }
            });
        };
        obstacles.for_each_ground(self.state, &corridor, |other| sweep(other, Target::Ground));
        if suspect.is_stray {
            obstacles.for_each_dynamic(&corridor, |other, is_stray| {
                sweep(other, if is_stray { Target::Stray } else { Target::Bystander });
            });
        }
        if let Some(first) = first {
            impacts.extract_if(count.., |light| light.time > first.time).for_each(drop);
            impacts.push(first);
        }
    }

    /// Whether the body of the collider in row `a` is so much heavier that the one in row `b` must give way.
    pub fn outweighs(&self, a: usize, b: usize) -> bool {
        self.inverse_mass(b) > OUTWEIGHING_RATIO * self.pusher(a).unwrap_or_else(|| self.inverse_mass(a))
    }

    fn inverse_mass(&self, row: usize) -> f32 {
        let body = self.state.bodies.view(self.state.colliders.owners[row]);
        body.cold.inverse_mass.get(body.lane())
    }

    /// The [`Impact::pusher`] of the body of the moving collider in a row.
    fn pusher(&self, row: usize) -> Option<f32> {
        self.starts.pusher(self.body_row(row))
    }

    fn body_row(&self, collider: usize) -> usize {
        self.state.bodies.pool.row(self.state.colliders.owners[collider])
    }

    /// The impact between a collider that has been `held` back and the dynamic one in `row`. Whichever of the
    /// two runs into the other gives way. A far heavier one does so only if a wall behind the other
    /// faces it.
    pub fn impact_in_queue(&self, held: &MovingShape<'a, N, D>, row: usize) -> Option<Impact<N, D>> {
        let other = &self.may_collide(row, held.row).then(|| self.shape(row))?;
        // Whether the two meet does not depend on which gives way, and most do not.
        let (small, large) = if self.is_smaller(held, other) { (held, other) } else { (other, held) };
        self.meeting(small, large, false, false)?;
        let travel = math::add(other.path.displacement(), held.path.displacement());
        let normal = ShapePair(other, held).start().normal;
        let held_leads = dot(travel, normal) < 0.0;
        let (follower, leader) = if held_leads { (other, held) } else { (held, other) };
        let motion = follower.path.displacement();
        let wall = to_f64(self.starts.wall(self.body_row(leader.row)));
        let is_blocked = dot(motion, wall) < -FACING_COSINE * length(motion);
        if self.outweighs(follower.row, leader.row) && !is_blocked {
            return self.pushed_along(leader, follower, false);
        }
        // What a pushed body cannot push aside is a wall to it, and to all that push it.
        let is_pushed = self.pusher(follower.row).is_some();
        let wall = match (is_blocked, is_pushed) {
            (true, _) => wall,
            (false, true) => math::scale(normal, if held_leads { 1.0 } else { -1.0 }),
            (false, false) => [0.0; N],
        };
        let impact = self.giving_way(follower, leader, false)?;
        Some(Impact { wall, is_carried: impact.is_carried || is_pushed, ..impact })
    }

    /// The impact that makes a `light` collider go ahead of one that outweighs it.
    fn pushed_along(
        &self,
        light: &MovingShape<'a, N, D>,
        heavy: &MovingShape<'a, N, D>,
        is_stray: bool,
    ) -> Option<Impact<N, D>> {
        let pusher = self.pusher(heavy.row).or(Some(self.inverse_mass(heavy.row)));
        self.giving_way(light, heavy, is_stray).map(|impact| Impact { pusher, ..impact })
    }

    /// The impact that makes a collider which is no suspect give way to a dynamic `other`.
    fn giving_way(
        &self,
        own: &MovingShape<'a, N, D>,
        other: &MovingShape<'a, N, D>,
        is_stray: bool,
    ) -> Option<Impact<N, D>> {
        let impact = self.impact(own, other, Target::Bystander, is_stray)?;
        // Nothing has checked this path against the ground, so the detour goes all the way back.
        Some(Impact { detour: own.path.leg(0.0, own.path.start, impact.detour.end), ..impact })
    }

    /// Whether a kinematic `blade` strikes the resting collider in `row`.
    pub fn strikes(&self, blade: &MovingShape<'a, N, D>, row: usize) -> bool {
        self.may_collide(blade.row, row) && self.meeting(&self.shape(row), blade, false, true).is_some()
    }

    /// Two dynamic colliders are taken in one order, whichever of them asks, so that they agree. The smaller
    /// is the thinner, unless that is far longer: the other could then pass through it beyond its inner shape.
    fn is_smaller(&self, a: &MovingShape<'a, N, D>, b: &MovingShape<'a, N, D>) -> bool {
        let lengths = [a, b].map(MovingShape::outer_radius);
        if greater(lengths[0], lengths[1]) > MAX_LENGTH_RATIO * lesser(lengths[0], lengths[1]) {
            return lengths[0] < lengths[1];
        }
        let [a, b] =
            [a, b].map(|shape| (shape.inner_radius(), self.state.colliders.proxies[shape.row].slot()));
        a < b
    }

    fn impact(
        &self,
        own: &MovingShape<'a, N, D>,
        other: &MovingShape<'a, N, D>,
        target: Target,
        is_stray: bool,
    ) -> Option<Impact<N, D>> {
        let State { bodies, colliders, .. } = self.state;
        let slots = [own, other].map(|shape| colliders.proxies[shape.row].slot());
        let is_ground = target == Target::Ground;
        let is_smaller = is_ground || self.is_smaller(own, other);
        let (small, large) = if is_smaller { (own, other) } else { (other, own) };
        let meeting = self.meeting(small, large, is_stray, is_ground)?;
        let (Meeting::Touch(moment) | Meeting::Breach { moment, .. }) = meeting;
        // A body that is on its way out of a tile map passes through the cells before it.
        let is_leaving = || other.is_piece() && self.is_pushed_out(self.body_row(own.row), own, other);
        if self.passes([small, large], moment, matches!(meeting, Meeting::Breach { .. })) || is_leaving() {
            return None;
        }

        let owners = [own, other].map(|shape| colliders.owners[shape.row]);
        let rows = owners.map(|body| bodies.pool.row(body));
        let record = &bodies.pool[owners[0]];
        // Two strays share the way back in inverse proportion to their masses, as they would share a blow.
        let [own_weight, other_weight] = rows.map(|row| {
            let (cold, lane) = bodies.cold(row);
            f64::from(cold.inverse_mass.get(lane)) + f64::MIN_POSITIVE
        });
        let share = if target == Target::Stray { own_weight / (own_weight + other_weight) } else { 1.0 };

        let (time, mut detour, mut rides) = match meeting {
            Meeting::Touch(Moment { time, .. }) => {
                let start = own.path.at(time);
                let (mut end, is_rigid) = self.ride(rows[0], start, &other.path, time);
                if target == Target::Stray {
                    let [own_rest, other_rest] =
                        [own, other].map(|shape| between(shape.path.piece_at(time).0, shape.path.end.center));
                    end = start.shifted(add_scaled(own_rest, between(own_rest, other_rest), share));
                }
                (time, own.path.leg(time, start, end), is_rigid)
            }
            Meeting::Breach { moment, lift } => {
                if is_ground && self.is_pushed_out(rows[0], own, other) {
                    return None;
                }
                let center = math::add(small.inner_center(small.path.start), lift);
                let restored = large.path.carry(Placement { center, ..small.path.start }, 0.0).center;
                let back = between(small.inner_center(small.path.end), restored);
                let end = own.path.end.shifted(math::scale(back, if is_smaller { share } else { -share }));
                (moment.time, own.path.leg(0.0, own.path.start, end), record.collider_count == 1)
            }
        };
        if is_ground && let Some(skid) = self.skid(own, other, &detour, moment.normal) {
            (detour, rides) = (skid, false);
        }
        Some(Impact {
            body: rows[0],
            slots,
            time,
            detour,
            carrier: (is_ground && rides).then_some(owners[1]),
            is_carried: !is_ground && self.outweighs(other.row, own.row),
            pusher: None,
            wall: if is_ground { moment.normal } else { [0.0; N] },
        })
    }

    /// A body that strikes resting `ground` by its spin may do so in every step, and would stand still. So
    /// its `detour` keeps the motion across the `normal`, unless that takes it away from the blow.
    fn skid(
        &self,
        own: &MovingShape<'a, N, D>,
        ground: &MovingShape<'a, N, D>,
        detour: &Path<N, D>,
        normal: Point<N>,
    ) -> Option<Path<N, D>> {
        let State { colliders, tolerances, .. } = self.state;
        let approach = dot(own.path.displacement(), normal).abs();
        let lost = between(detour.end.center, own.path.end.center);
        let along = add_scaled(lost, normal, -dot(lost, normal));
        if colliders.sets.of(ground.row) == SolverSet::Moving
            || own.arc() <= 0.5 * approach
            || length(along) < MIN_SKID * own.outer_radius()
        {
            return None;
        }
        let held = MovingShape::new(colliders, own.row, *detour).hull_at(1.0);
        let [before, after] =
            [held, held.moved(along, 1.0)].map(|hull| hull.separation(&ground.hull_at(1.0)).0);
        (after < before + MIN_SAG * f64::from(tolerances.slop))
            .then(|| detour.leg(detour.from, detour.start, detour.end.shifted(along)))
    }

    /// Where the body in a row ends the step if it rides on the `carrier` from `time` on, and whether it
    /// keeps its pose relative to that. It does not if it should turn, and has a locked axis.
    pub fn ride(
        &self,
        body: usize,
        at: Placement<N, D>,
        carrier: &Path<N, D>,
        time: f64,
    ) -> (Placement<N, D>, bool) {
        let bodies = &self.state.bodies;
        let end = carrier.carry(at, time);
        if carrier.turns() && bodies.pool[bodies.slots[body]].locks.any() {
            (Placement { rotation: at.rotation, ..end }, false)
        } else {
            (end, true)
        }
    }

    fn meeting(
        &self,
        small: &MovingShape<'a, N, D>,
        large: &MovingShape<'a, N, D>,
        is_stray: bool,
        is_ground: bool,
    ) -> Option<Meeting<N>> {
        let pair = ShapePair(small, large);
        if pair.stays_clear(self.state.tolerances.slop.into()) {
            return None;
        }
        let Depths { solved, unsolved } = Depths::of(small, self.state.tolerances.slop);
        let start = pair.start();
        let inner_depth = f64::from(INNER_SCALE) * small.inner_radius();
        let [least, least_of_inner] = pair.least_separations(start);
        let mut touch = None;
        if start.separation > unsolved {
            // Most pairs do not meet at all, so the contact is looked up only for those that may.
            let is_unforeseen =
                is_stray && (least > -0.75 * unsolved || !self.was_solved(small.row, large.row));
            let depth = if is_unforeseen { unsolved } else { solved };
            // The shapes are left half of `unsolved` apart at most, so that they start the next step in
            // touch.
            let mut last_apart = start;
            let note_if_apart = |moment: Moment<N>| {
                if moment.separation > 0.5 * unsolved {
                    last_apart = moment;
                }
            };
            if least <= -0.75 * depth && pair.advance(start, -depth, 0.25 * depth, note_if_apart).is_some() {
                touch = pair.advance(last_apart, 0.25 * unsolved, 0.25 * unsolved, |_| ());
            }
            // Only a thin shape can get its inner shape into the other without going that deep.
            if depth <= inner_depth {
                return touch.map(Meeting::Touch);
            }
        }
        if least_of_inner > BREACH_MARGIN * solved {
            return touch.map(Meeting::Touch);
        }
        // Dynamic bodies that were put inside each other may have to pass through each other to get apart.
        let travel = between(small.path.displacement(), large.path.displacement());
        match (touch, self.breach(small, large, is_ground || length(travel) > self.max_push(), true)) {
            (Some(touch), Some((moment, _))) if touch.time <= moment.time => Some(Meeting::Touch(touch)),
            (_, Some((moment, lift))) => Some(Meeting::Breach { moment, lift }),
            (touch, None) => touch.map(Meeting::Touch),
        }
    }

    /// Sweeps the inner shape of `small`. If even that starts in touch with `large`, its centre is swept
    /// instead, provided that it `guards_center`. Returns the fields of a [`Meeting::Breach`].
    pub fn breach(
        &self,
        small: &MovingShape<'a, N, D>,
        large: &MovingShape<'a, N, D>,
        guards_center: bool,
        follows_arc: bool,
    ) -> Option<(Moment<N>, Point<N>)> {
        let slop = self.state.tolerances.slop;
        let solved = Depths::of(small, slop).solved;
        let margin = BREACH_MARGIN * solved;
        // A shape as thin as a segment sags into its support by more than its own thickness, and would be
        // lifted out in every step. So it may go into the other shape by some of that one's thickness.
        let [own_depth, other_depth] =
            [small, large].map(|shape| f64::from(INNER_SCALE) * shape.inner_radius());
        let sag = greater(solved, MIN_SAG * f64::from(slop));
        let allowance = lesser(sag - own_depth, other_depth);
        let mut core = small.scaled(INNER_SCALE.into(), follows_arc);
        let mut start = ShapePair(&core, large).start();
        if start.separation + allowance <= margin {
            core = guards_center.then(|| small.scaled(0.0, follows_arc))?;
            start = ShapePair(&core, large).start();
        }
        let clearance = start.separation + allowance;
        if clearance <= 0.0 {
            return None;
        }
        let gap = 0.25 * lesser(margin, clearance);
        let moment = ShapePair(&core, large).advance(start, gap - allowance, gap, |_| ())?;
        // A centre that is pressed ever closer to the surface would in the end be rounded across it.
        Some((moment, math::scale(start.normal, greater(margin - clearance, 0.0))))
    }

    /// Whether the solver had a constraint between the colliders in two rows.
    fn was_solved(&self, a: usize, b: usize) -> bool {
        let [a, b] = [a, b].map(|row| self.state.colliders.proxies[row].slot());
        let (contacts, key) = (self.state.contacts.now(), ContactKey::new([a.min(b), a.max(b)], 0));
        let from_pair = contacts[contacts.partition_point(|contact| contact.key < key)..].iter();
        from_pair
            .take_while(|contact| contact.key.pair() == key)
            .any(|contact| contact.status >= ContactStatus::Speculative)
    }

    /// Whether either of two colliders is one-way, and lets the other through at a `moment`. What
    /// `starts_in_touch` is held only if the solver held it.
    pub fn passes(
        &self,
        [a, b]: [&MovingShape<'a, N, D>; 2],
        Moment { time, normal, .. }: Moment<N>,
        starts_in_touch: bool,
    ) -> bool {
        let colliders = &self.state.colliders;
        [(b, a, 1.0), (a, b, -1.0)].into_iter().any(|(platform, other, sign)| {
            colliders.surfaces.get(colliders.proxies[platform.row].slot()).one_way.is_some_and(|up| {
                let up = D::rotate(
                    D::compose(platform.path.at(time).rotation, platform.local.offset.rotation),
                    up,
                );
                let travel = between(platform.path.displacement(), other.path.displacement());
                // The solver's contact with a level may have been with another of its pieces.
                let is_among_pieces = || {
                    platform.is_piece()
                        && ShapePair(other, platform).start().separation
                            < -PASSING_DEPTH * other.inner_radius()
                };
                let was_held = starts_in_touch && !platform.is_piece();
                starts_in_touch && (!self.was_solved(a.row, b.row) || is_among_pieces())
                    || !one_way_stops(up, math::scale(normal, sign), travel, was_held)
            })
        })
    }

    /// The farthest that the solver pushes a body out of an overlap in the step.
    fn max_push(&self) -> f64 {
        (PUSH_SPEED_MARGIN * self.state.tolerances.max_push_speed * self.dt).into()
    }

    /// Whether the solver is pushing the body in a row out of a piece of `ground` that it was put in. It is
    /// then left alone, as the shortest way out of a thin solid may lead through it. A facet is always
    /// left on the side where the centre is, or a body that spun deep into a mesh would be let in.
    pub fn is_pushed_out(
        &self,
        body: usize,
        own: &MovingShape<'a, N, D>,
        ground: &MovingShape<'a, N, D>,
    ) -> bool {
        let rows = [body, ground.row];
        let exits = &self.exits[self.exits.partition_point(|exit| exit.rows < rows)..];
        let travel = between(ground.path.carry(own.path.start, own.path.from).center, own.path.end.center);
        let leads_out = |exit: &Exit<N>| {
            dot(travel, to_f64(D::rotate(ground.path.rotation_after(0.0), exit.normal))) > 0.0
        };
        !ground.is_facet()
            && length(travel) <= self.max_push()
            && exits.iter().take_while(|exit| exit.rows == rows).any(leads_out)
    }
}
