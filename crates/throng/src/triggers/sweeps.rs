//! Swept triggers, which overlap everything that they passed during the step. A *shot* is one that stops at
//! the first solid.

use throng_exec::{List, Workers, greater, grow_to, lesser};

use crate::{
    base::StepStats,
    broad::{BoxPairs, update_bounds},
    ccd::Passages,
    geometry::{CastHit, Geometry, Placed, Sight},
    math::{
        self,
        vector64::{Point, add_scaled, between, to_f32, to_f64},
    },
    narrow::one_way_stops,
    state::{ColliderProxy, PairKey, Purpose, Roles, SolverSet, State, pair_key},
};

const PAIRS_PER_JOB: usize = 1024;

/// A shot stops this many rounding errors short of a solid, so that it is free to leave.
const CLEARANCE_PER_ROUNDING: f32 = 4.0;

/// An overlap of a swept trigger that began in the last step.
#[derive(Clone, Copy)]
pub(crate) struct SweepHit<const N: usize> {
    /// The slot of the swept trigger, then that of what it hit.
    pub slots: [u32; 2],
    /// The time of the hit, in seconds from the start of the step.
    pub time: f32,
    pub point: [f32; N],
    pub normal: [f32; N],
}

impl<const N: usize> SweepHit<N> {
    /// A key that sorts hits by trigger, and then by time.
    pub fn rank(&self) -> (u32, u32, u32) {
        (self.slots[0], self.time.to_bits(), self.slots[1])
    }
}

/// Two colliders that met. The first is a swept trigger, and the hit's time is a fraction of the step.
#[derive(Clone, Copy)]
struct Meeting<const N: usize> {
    rows: [u32; 2],
    key: PairKey,
    hit: CastHit<N>,
    is_new: bool,
    /// A trigger that only moved out of what it started in has exited, although its path touches that.
    is_overlap: bool,
}

/// Where the body of a shot stops.
#[derive(Clone, Copy)]
struct Halt<const N: usize> {
    body: u32,
    /// The slot of the solid.
    solid: u32,
    fraction: f64,
    normal: Point<N>,
}

#[derive(Default)]
pub(crate) struct Sweeps<const N: usize, D: Geometry<N>> {
    passages: Passages<N, D>,
    /// Where each moving collider's origin started. Empty if no trigger is swept.
    starts: List<[f32; N]>,
    /// The [swing](Passages::swing) of each of those.
    swings: List<f32>,
    plain: List<[u32; 2]>,
    swept: List<[u32; 2]>,
    meetings: Vec<List<Meeting<N>>>,
    /// In order of body.
    halts: List<Halt<N>>,
    keys: List<PairKey>,
    /// The last step's hits, in order of trigger and then of time.
    pub sweep_hits: List<SweepHit<N>>,
}

impl<const N: usize, D: Geometry<N>> Sweeps<N, D> {
    /// Records where the moving colliders start. Call it before anything moves.
    pub fn note_starts(&mut self, workers: Workers, state: &mut State<N, D>, dt: f32) {
        self.starts.clear();
        self.swings.clear();
        self.halts.clear();
        if state.colliders.role_counts.swept_triggers > 0 {
            self.passages.note_starts(workers, &state.bodies, dt);
            update_bounds(workers, &state.bodies, &mut state.colliders);
            let proxies = &state.colliders.proxies[state.colliders.sets.rows(SolverSet::Moving)];
            self.starts.extend(proxies.iter().map(|proxy| proxy.center));
            self.starts.fit_capacity();
        }
    }

    /// Extends the box of each placed collider back over its path.
    pub(super) fn stretch(&mut self, state: &mut State<N, D>) {
        for row in 0..self.starts.len() {
            let swing = self.passages.swing(state, row, &state.colliders.boxes[row]);
            self.swings.push(swing);
            let travel = self.travel(row, state.colliders.proxies[row].center);
            let bounds = &mut state.colliders.boxes[row];
            for axis in 0..N {
                bounds.min[axis] = greater(bounds.min[axis] - greater(travel[axis], 0.0) - swing, f32::MIN);
                bounds.max[axis] = lesser(bounds.max[axis] - lesser(travel[axis], 0.0) + swing, f32::MAX);
            }
        }
        self.swings.fit_capacity();
    }

    /// How far the origin of the collider in a row has come to its `end`.
    pub fn travel(&self, row: usize, end: [f32; N]) -> [f32; N] {
        let start = self.starts.get(row).copied().unwrap_or(end);
        math::sub(end, start).map(|part| part.clamp(f32::MIN / 2.0, f32::MAX / 2.0))
    }

    /// The [swing](Passages::swing) of the collider in any row.
    pub fn swing(&self, state: &State<N, D>, row: usize) -> f32 {
        if row < self.starts.len() { self.passages.swing(state, row, &state.placed_bounds(row)) } else { 0.0 }
    }

    pub fn passages(&self) -> &Passages<N, D> {
        &self.passages
    }

    /// Sweeps the pairs that have a swept trigger. Returns the remaining pairs, and the keys of the swept
    /// pairs that met.
    pub(super) fn sweep_pairs<'a>(
        &'a mut self,
        workers: Workers,
        state: &State<N, D>,
        found: BoxPairs<'a>,
        stats: &mut StepStats,
    ) -> (BoxPairs<'a>, &'a [PairKey]) {
        let colliders = &state.colliders;
        if colliders.role_counts.swept_triggers == 0 {
            return (found, &[]);
        }
        self.plain.clear();
        self.swept.clear();
        for &pair in found.pairs {
            let [a, b] = pair.map(|row| &colliders.pair_filters[row as usize]);
            if !found.need_filtering || a.may_pair_with(b, Purpose::Overlaps) {
                let is_swept = [a, b].iter().any(|side| side.filter.roles.has(Roles::SWEPT_TRIGGER));
                if is_swept { &mut self.swept } else { &mut self.plain }.push(pair);
            }
        }
        self.plain.fit_capacity();
        self.swept.fit_capacity();
        stats.shape_tests += self.swept.len();

        let mut all_meetings = std::mem::take(&mut self.meetings);
        let meetings = grow_to(&mut all_meetings, self.swept.len().div_ceil(PAIRS_PER_JOB).max(1));
        let jobs = self.swept.chunks(PAIRS_PER_JOB).chain([&[][..]]);
        workers.each(meetings.iter_mut().zip(jobs), |(meetings, pairs)| {
            meetings.clear();
            meetings.extend(pairs.iter().filter_map(|&pair| self.meeting(state, pair)));
            meetings.fit_capacity();
        });
        self.find_halts(state, meetings);
        self.report(state, meetings);
        self.meetings = all_meetings;
        (BoxPairs::trusted(&self.plain), &self.keys)
    }

    fn meeting(&self, state: &State<N, D>, pair: [u32; 2]) -> Option<Meeting<N>> {
        let colliders = &state.colliders;
        let rank = |row: u32| colliders.proxies[row as usize].tag & ColliderProxy::<N>::RANK;
        let ranked = if rank(pair[0]) < rank(pair[1]) { pair } else { [pair[1], pair[0]] };
        let rows =
            if has_role(state, ranked[0], Roles::SWEPT_TRIGGER) { ranked } else { [ranked[1], ranked[0]] };
        let indexes = rows.map(|row| row as usize);
        let [own, other] = indexes.map(|row| colliders.placed(row));
        let travels = indexes.map(|row| to_f64(self.travel(row, colliders.proxies[row].center)));
        let swings = indexes.map(|row| self.swings.get(row).copied().unwrap_or(0.0));
        let on_the_way = if swings[0] + swings[1] > state.tolerances.rounding {
            self.passages.first_touch(state, indexes)
        } else {
            straight_touch([&own, &other], travels)
        };
        // This cast keeps rounding from losing an overlap at the very end of the path.
        let at_end = || own.cast(between(travels[1], travels[0]), 0.0, &other, Sight::ALL);
        let hit = on_the_way.or_else(|| at_end().map(|(hit, _)| CastHit { time: 1.0, ..hit }))?;
        if has_role(state, rows[0], Roles::STOPS)
            && lets_through(state, indexes[1], &hit, between(travels[1], travels[0]))
        {
            return None;
        }

        let [first, second] = ranked.map(|row| colliders.proxies[row as usize].slot());
        let key = pair_key::new(first, second);
        let is_new = state.overlaps.live.as_slice().binary_search(&key).is_err();
        Some(Meeting { rows, key, hit, is_new, is_overlap: is_new || hit.time > 0.0 || own.overlaps(&other) })
    }

    /// Finds the first solid of each shot. One that it starts inside counts only if that is static, so that a
    /// shot can leave whoever fires it.
    fn find_halts(&mut self, state: &State<N, D>, meetings: &[List<Meeting<N>>]) {
        let colliders = &state.colliders;
        for &Meeting { rows: [own, other], hit, .. } in meetings.iter().flat_map(|job| job.iter()) {
            if has_role(state, own, Roles::STOPS)
                && has_role(state, other, Roles::SOLID)
                && (own as usize) < self.starts.len()
                && (hit.time > 0.0 || colliders.sets.of(other as usize) == SolverSet::Static)
            {
                let (body, solid) =
                    (colliders.owners[own as usize], colliders.proxies[other as usize].slot());
                let normal = if hit.time > 0.0 { hit.normal } else { [0.0; N] };
                self.halts.push(Halt { body, solid, fraction: hit.time + 0.0, normal });
            }
        }
        let rank = |halt: &Halt<N>| {
            (halt.body, halt.fraction.to_bits(), halt.solid, halt.normal.map(|x| (x + 0.0).to_bits()))
        };
        self.halts.sort_unstable_by_key(rank);
        self.halts.fit_capacity();
        self.halts.dedup_by_key(|halt| halt.body);
    }

    /// Whether the collider in a row had not been stopped by a `fraction` of the step.
    pub fn gets_as_far_as(&self, state: &State<N, D>, row: usize, fraction: f64) -> bool {
        let place = self.halts.binary_search_by_key(&state.colliders.owners[row], |halt| halt.body);
        place.ok().is_none_or(|place| fraction <= self.halts[place].fraction)
    }

    fn report(&mut self, state: &State<N, D>, meetings: &[List<Meeting<N>>]) {
        self.keys.clear();
        for &Meeting { rows, key, hit, is_new, is_overlap } in meetings.iter().flat_map(|job| job.iter()) {
            if !(is_overlap && rows.iter().all(|&row| self.gets_as_far_as(state, row as usize, hit.time))) {
                continue;
            }
            self.keys.push(key);
            if is_new {
                let slots = rows.map(|row| state.colliders.proxies[row as usize].slot());
                let hit = self.timed(slots, hit);
                self.sweep_hits.push(hit);
                if has_role(state, rows[1], Roles::SWEPT_TRIGGER) {
                    let normal = math::scale(hit.normal, -1.0);
                    self.sweep_hits.push(SweepHit { slots: [slots[1], slots[0]], normal, ..hit });
                }
            }
        }
        self.sweep_hits.sort_unstable_by_key(SweepHit::rank);
        self.keys.fit_capacity();
        self.sweep_hits.fit_capacity();
    }

    /// A hit whose time is a fraction of the step, with that time in seconds.
    pub fn timed(&self, slots: [u32; 2], CastHit { time, point, normal }: CastHit<N>) -> SweepHit<N> {
        SweepHit { slots, time: time as f32 * self.passages.dt, point: to_f32(point), normal: to_f32(normal) }
    }

    /// Takes each shot back to the solid that it met.
    pub fn stop_shots(&self, state: &mut State<N, D>) {
        let clearance = f64::from(CLEARANCE_PER_ROUNDING * state.tolerances.rounding);
        for &Halt { body, fraction, normal, .. } in self.halts.iter() {
            // The next step's sweep starts from the rounded position.
            let coarseness =
                math::sum(to_f64(state.bodies.pose(body).position).map(f64::abs)) * f64::from(f32::EPSILON);
            let row = state.bodies.pool.row(body);
            self.passages.stop(&mut state.bodies, row, fraction, math::scale(normal, clearance + coarseness));
        }
    }
}

/// When the first of two shapes first touched the second, if they came to where they are by these `travels`
/// without turning.
pub(crate) fn straight_touch<'a, const N: usize, D: Geometry<N>>(
    [own, other]: [&Placed<'a, N, D>; 2],
    travels: [Point<N>; 2],
) -> Option<CastHit<N>> {
    let translation = between(travels[1], travels[0]);
    let (hit, _) = own.moved(translation, -1.0).cast(translation, 1.0, other, Sight::ALL)?;
    Some(CastHit { point: add_scaled(hit.point, travels[1], hit.time - 1.0), ..hit })
}

/// Whether the collider in a row is a one-way solid that a shot with this `travel` meets from behind.
fn lets_through<const N: usize, D: Geometry<N>>(
    state: &State<N, D>,
    row: usize,
    hit: &CastHit<N>,
    travel: Point<N>,
) -> bool {
    let State { bodies, colliders, .. } = state;
    let one_way = colliders.surfaces.get(colliders.proxies[row].slot()).one_way;
    one_way.filter(|_| has_role(state, row as u32, Roles::SOLID)).is_some_and(|up| {
        let pose = bodies.pose(colliders.owners[row]).then(colliders.shapes[row].offset);
        hit.time == 0.0 || !one_way_stops(D::rotate(pose.rotation, up), hit.normal, travel, false)
    })
}

fn has_role<const N: usize, D: Geometry<N>>(state: &State<N, D>, row: u32, role: Roles) -> bool {
    state.colliders.pair_filters[row as usize].filter.roles.has(role)
}
