//! The path that a body took through the step, reconstructed from how it began and how it ended.
//!
//! The centre of mass moves in a straight line, or in two if the body was struck on the way, and the body
//! turns about it at a constant rate. Times are fractions of the step.

use std::f32::consts::TAU;

use throng_exec::{LANES, Scratch, Workers};

use crate::{
    base::Floats,
    geometry::Geometry,
    math::{
        self, Lanes, dot,
        vector64::{Point, add_scaled, between, length, to_f32, to_f64},
    },
    state::{Bodies, HotBlock, SolverSet},
};

const BLOCKS_PER_JOB: usize = 128;

/// Beyond this many radians in a step, rounding leaves no way to count the whole turns.
const MAX_TURN: f32 = 1e4;

/// How eight bodies began the step.
#[derive(Clone, Copy)]
pub(super) struct StartBlock<const N: usize, D: Geometry<N>> {
    pub hot: HotBlock<N>,
    pub rotation: Lanes<D::Rotation>,
    pub angular_velocity: Lanes<D::Angular>,
    pub force: Lanes<[f32; N]>,
    /// How many times each of the bodies has been held back since.
    pub holds: [u8; LANES],
    /// For those that have been, the `pusher` and the `wall` of the last impact. Infinity means no pusher.
    pushers: [f32; LANES],
    walls: [[f32; N]; LANES],
}

impl<const N: usize, D: Geometry<N>> Default for StartBlock<N, D> {
    fn default() -> Self {
        Self {
            hot: HotBlock::ZERO,
            rotation: Lanes::ZERO,
            angular_velocity: Lanes::ZERO,
            force: Lanes::ZERO,
            holds: [0; LANES],
            pushers: [f32::INFINITY; LANES],
            walls: [[0.0; N]; LANES],
        }
    }
}

/// How the moving bodies began the step.
#[derive(Default)]
pub(super) struct Starts<const N: usize, D: Geometry<N>> {
    blocks: Scratch<StartBlock<N, D>>,
}

impl<const N: usize, D: Geometry<N>> Starts<N, D> {
    pub fn note(&mut self, workers: Workers, bodies: &Bodies<N, D>) {
        let blocks = self.blocks.room(bodies.sets.rows(SolverSet::Moving).len().div_ceil(LANES));
        let sources = bodies.hot_blocks.chunks(BLOCKS_PER_JOB).zip(bodies.cold_blocks.chunks(BLOCKS_PER_JOB));
        workers.each(blocks.chunks_mut(BLOCKS_PER_JOB).zip(sources), |(blocks, (hot, cold))| {
            for ((block, hot), cold) in blocks.iter_mut().zip(hot).zip(cold) {
                block.hot = *hot;
                block.rotation = cold.rotation;
                block.angular_velocity = cold.angular_velocity;
                block.force = cold.force;
                block.holds = [0; LANES];
            }
        });
    }

    /// The block that holds a moving body's row, and the row's lane in it.
    #[inline(always)]
    pub fn of(&self, row: usize) -> (&StartBlock<N, D>, usize) {
        (&self.blocks[row / LANES], row % LANES)
    }

    pub fn holds(&self, row: usize) -> u8 {
        self.blocks[row / LANES].holds[row % LANES]
    }

    /// The inverse mass of the far heavier body that pushes the one in a row along, if any does.
    pub fn pusher(&self, row: usize) -> Option<f32> {
        let (block, lane) = self.of(row);
        Some(block.pushers[lane]).filter(|pusher| block.holds[lane] > 0 && pusher.is_finite())
    }

    /// The normal of what stops the body in a row, or zero.
    pub fn wall(&self, row: usize) -> [f32; N] {
        let (block, lane) = self.of(row);
        if block.holds[lane] > 0 { block.walls[lane] } else { [0.0; N] }
    }

    pub fn mark_held(&mut self, row: usize, pusher: Option<f32>, wall: [f32; N]) {
        let (block, lane) = (&mut self.blocks[row / LANES], row % LANES);
        block.holds[lane] += 1;
        block.walls[lane] = wall;
        block.pushers[lane] = pusher.unwrap_or(f32::INFINITY);
    }
}

/// Where a body is at one moment.
#[derive(Clone, Copy)]
pub(super) struct Placement<const N: usize, D: Geometry<N>> {
    /// The centre of mass.
    pub center: Point<N>,
    pub rotation: D::Rotation,
}

impl<const N: usize, D: Geometry<N>> Placement<N, D> {
    /// Where the body in a row is at present.
    pub fn of(bodies: &Bodies<N, D>, row: usize) -> Self {
        let (cold, lane) = bodies.cold(row);
        Self::from_origin(bodies.precise_position(row), cold.rotation.get(lane), cold.center.get(lane))
    }

    /// Puts the body in a row here, unless that is out of range. A new rotation is normalised, as the
    /// rounding of its products would otherwise add up from step to step.
    pub fn give_to(self, bodies: &mut Bodies<N, D>, row: usize) {
        let (cold, lane) = bodies.cold_mut(row);
        let origin = self.shifted_in_own_frame(math::scale(cold.center.get(lane), -1.0)).center;
        if origin.iter().all(|x| x.is_finite()) {
            if self.rotation != cold.rotation.get(lane) {
                cold.rotation.set(lane, self.rotation.scaled(1.0 / self.rotation.length()));
            }
            bodies.set_precise_position(row, origin);
        }
    }

    fn from_origin(origin: Point<N>, rotation: D::Rotation, local_center: [f32; N]) -> Self {
        Self { center: origin, rotation }.shifted_in_own_frame(local_center)
    }

    pub fn shifted(self, translation: Point<N>) -> Self {
        Self { center: math::add(self.center, translation), ..self }
    }

    #[inline]
    pub fn shifted_in_own_frame(self, offset: [f32; N]) -> Self {
        if offset == [0.0; N] { self } else { self.shifted(to_f64(D::rotate(self.rotation, offset))) }
    }
}

/// A body's motion from the time `from` to the end of the step.
#[derive(Clone, Copy)]
pub(super) struct Path<const N: usize, D: Geometry<N>> {
    pub from: f64,
    pub start: Placement<N, D>,
    pub end: Placement<N, D>,
    /// The angle that takes the first rotation to the last, which may be many turns.
    pub turn: D::Angular,
    /// When and where the centre of mass changed its velocity.
    pub bend: Option<(f64, Point<N>)>,
    /// The centre of mass, in the body's frame.
    pub local_center: [f32; N],
}

impl<const N: usize, D: Geometry<N>> Path<N, D> {
    /// The path of a body that stays where it is.
    pub fn at_rest(bodies: &Bodies<N, D>, row: usize) -> Self {
        let (cold, lane) = bodies.cold(row);
        let end = Placement::of(bodies, row);
        Self {
            from: 0.0,
            start: end,
            end,
            turn: Floats::ZERO,
            bend: None,
            local_center: cold.center.get(lane),
        }
    }

    /// The path that a kinematic body is about to take.
    pub fn predicted(bodies: &Bodies<N, D>, row: usize, dt: f32) -> Self {
        let ((hot, lane), (cold, _)) = (bodies.hot(row), bodies.cold(row));
        let path = Self::at_rest(bodies, row);
        let turn = cold.angular_velocity.get(lane).scaled(dt);
        let turn = if turn.length() < MAX_TURN { turn } else { Floats::ZERO };
        let center = add_scaled(path.start.center, to_f64(hot.velocity.get(lane)), dt.into());
        let rotation = D::compose(D::rotation_by(turn), path.start.rotation);
        Self { end: Placement { center, rotation }, turn, ..path }
    }

    /// The path that the moving body in a row has taken. If `is_round`, its rotation moves no surface, and is
    /// left out. So is a bend that takes it less than `tolerance` off the straight line.
    pub fn taken(
        bodies: &Bodies<N, D>,
        starts: &Starts<N, D>,
        row: usize,
        is_round: bool,
        tolerance: f64,
        dt: f32,
    ) -> Self {
        let ((hot, lane), (cold, _), (first, _)) = (bodies.hot(row), bodies.cold(row), starts.of(row));
        let mut path = Self::at_rest(bodies, row);
        let rotation = if is_round { path.end.rotation } else { first.rotation.get(lane) };
        let origin = math::add(to_f64(first.hot.position.get(lane)), to_f64(first.hot.residual.get(lane)));
        path.start = Placement::from_origin(origin, rotation, path.local_center);
        if !is_round {
            // A body that was struck turned at least as far as the slower of its two spins would take it.
            let spins = [first.angular_velocity.get(lane), cold.angular_velocity.get(lane)];
            let slower = spins[usize::from(spins[1].dot(spins[1]) < spins[0].dot(spins[0]))];
            let expected = if first.holds[lane] > 0 { Floats::ZERO } else { slower.scaled(dt) };
            path.turn = with_whole_turns(D::turn_between(rotation, path.end.rotation), expected);
        }
        if first.holds[lane] == 0 {
            let travels =
                [&first.hot, hot].map(|hot| math::scale(to_f64(hot.velocity.get(lane)), f64::from(dt)));
            path.bend = path.find_bend(travels, tolerance);
        }
        path
    }

    /// A body that would have travelled `d₀` at its first velocity and `d₁` at its last, and that changed
    /// from one to the other at the time `τ`, has moved by `d = d₀ τ + d₁ (1 - τ)`. This solves that for `τ`,
    /// by least squares.
    fn find_bend(&self, [first, last]: [Point<N>; 2], tolerance: f64) -> Option<(f64, Point<N>)> {
        let change = between(last, first);
        let time = dot(between(last, self.displacement()), change) / dot(change, change);
        (time * (1.0 - time) * length(change) > tolerance)
            .then(|| (time, add_scaled(self.start.center, first, time)))
    }

    /// The straight path from `start` at the time `from` to `end`, for the same body.
    pub fn leg(&self, from: f64, start: Placement<N, D>, end: Placement<N, D>) -> Self {
        Self { from, start, end, turn: D::turn_between(start.rotation, end.rotation), bend: None, ..*self }
    }

    pub fn displacement(&self) -> Point<N> {
        between(self.start.center, self.end.center)
    }

    pub fn turns(&self) -> bool {
        self.turn != Floats::ZERO
    }

    /// The rotation that takes the first placement's to the last's.
    #[inline]
    pub fn net_rotation(&self) -> D::Rotation {
        D::compose(self.end.rotation, D::inverse_rotation(self.start.rotation))
    }

    /// How far the bend lies off the straight line between the ends. No other moment lies farther off.
    #[inline]
    pub fn bulge(&self) -> Point<N> {
        self.bend.map_or([0.0; N], |(time, center)| {
            between(math::scale(self.displacement(), time), between(self.start.center, center))
        })
    }

    /// The angle turned in a whole step.
    pub fn turn_rate(&self) -> D::Angular {
        self.turn.scaled((1.0 / (1.0 - self.from)) as f32)
    }

    /// The straight piece of the path that goes on from `time`: where the centre of mass is then, how far it
    /// would travel in a whole step, and when the piece ends.
    #[inline]
    pub fn piece_at(&self, time: f64) -> (Point<N>, Point<N>, f64) {
        let (first, last) = ((self.from, self.start.center), (1.0, self.end.center));
        let ((from, start), (until, end)) = match self.bend {
            Some(bend) if time < bend.0 => (first, bend),
            Some(bend) => (bend, last),
            None => (first, last),
        };
        let velocity = math::scale(between(start, end), 1.0 / (until - from));
        (add_scaled(start, velocity, time - from), velocity, until)
    }

    pub fn at(&self, time: f64) -> Placement<N, D> {
        let mut rotation = self.start.rotation;
        if self.turns() && time > self.from {
            rotation =
                D::compose(D::rotation_by(self.turn_rate().scaled((time - self.from) as f32)), rotation);
        }
        Placement { center: self.piece_at(time).0, rotation }
    }

    /// The rotation that is still to come at `time`.
    pub fn rotation_after(&self, time: f64) -> D::Rotation {
        D::rotation_by(self.turn_rate().scaled((1.0 - time) as f32))
    }

    /// Where something ends the step if it is fixed to this body from `time` on, and is then at `rider`.
    pub fn carry(&self, rider: Placement<N, D>, time: f64) -> Placement<N, D> {
        let arm = between(self.piece_at(time).0, rider.center);
        if !self.turns() {
            return Placement { center: math::add(self.end.center, arm), ..rider };
        }
        let rotation = self.rotation_after(time);
        // The arm is scaled down, so that even the longest cannot overflow as it is rotated.
        let arm = to_f64(D::rotate(rotation, to_f32(arm).map(|part| part / 16.0)));
        Placement {
            center: add_scaled(self.end.center, arm, 16.0),
            rotation: D::compose(rotation, rider.rotation),
        }
    }
}

/// Adds to the `shortest` angle between two rotations the whole turns that bring it nearest to `expected`.
fn with_whole_turns<A: Floats>(shortest: A, expected: A) -> A {
    if !(1.0..MAX_TURN).contains(&expected.length()) {
        return shortest;
    }
    // Rounding hides the axis of a very small angle.
    let axis = if shortest.length() > 1e-3 { shortest } else { expected };
    let axis = axis.scaled(1.0 / axis.length());
    shortest.plus_scaled(axis, TAU * libm::roundf((expected.dot(axis) - shortest.dot(axis)) / TAU))
}
