//! A dynamic body that particles have pushed: the path that its own step gave it, and how it strays from that.

use throng_exec::{greater, lesser};

use super::paths::{BodyState, Moment};
use crate::{base::Floats, math, narrow::ManifoldKernels};

/// A way and a turn, or their rates.
#[derive(Clone, Copy)]
pub(super) struct Shift<const N: usize, D: ManifoldKernels<N>> {
    pub way: [f32; N],
    pub turn: D::Angular,
}

#[derive(Clone, Copy)]
pub(super) struct CoupledBody<const N: usize, D: ManifoldKernels<N>> {
    pub row: u32,
    /// Of its own step.
    pub ends: [BodyState<N, D>; 2],
    /// On that path, at the start and the end of the sub-step.
    pub now: [BodyState<N, D>; 2],
    /// The centre of mass, in its frame.
    pub anchor: [f32; N],
    pub inverse_mass: f32,
    pub inverse_inertia: D::InverseInertia,
    /// What particles have added to its velocity and spin.
    pub gain: Shift<N, D>,
    /// What it strays at besides. Bodies take longer sub-steps, in which they fall a little farther than particles do.
    pub trim: [f32; N],
    /// How far it has strayed, at the start and the end of the sub-step.
    pub strays: [Shift<N, D>; 2],
    /// The most that it may, in length and in radians. Its contacts were found for no more.
    pub leeways: [f32; 2],
    /// Whether its contacts have been made into stops.
    pub is_braced: bool,
}

impl<const N: usize, D: ManifoldKernels<N>> Shift<N, D> {
    pub const NONE: Self = Self { way: [0.0; N], turn: Floats::ZERO };

    /// Of the point at `anchor` from the centre of mass.
    pub fn at(&self, anchor: [f32; N]) -> [f32; N] {
        math::add(self.way, D::angular_cross(self.turn, anchor))
    }
}

impl<const N: usize, D: ManifoldKernels<N>> CoupledBody<N, D> {
    pub fn moment(&self) -> Moment<N, D> {
        Moment::of([0, 1].map(|end| self.now[end].shifted(&self.strays[end])), self.anchor)
    }

    /// In the middle of the sub-step.
    pub fn center(&self) -> [f32; N] {
        math::add(math::scale(math::add(self.now[0].center, self.now[1].center), 0.5), self.strays[0].way)
    }

    /// At the end of the sub-step.
    pub fn velocity_at(&self, anchor: [f32; N]) -> [f32; N] {
        let own: Shift<N, D> = Shift { way: self.now[1].velocity, turn: self.now[1].angular_velocity };
        math::add(own.at(anchor), self.gain.at(anchor))
    }

    /// What an impulse at `anchor` adds to its motion.
    pub fn response(&self, anchor: [f32; N], impulse: [f32; N]) -> Shift<N, D> {
        let turn: D::Angular =
            D::apply_inverse_inertia(self.now[1].rotation, self.inverse_inertia, D::moment(anchor, impulse));
        Shift { way: math::scale(impulse, self.inverse_mass), turn }
    }

    /// The speed that the point at `anchor` gains along a direction from a unit impulse along it.
    pub fn give(&self, anchor: [f32; N], direction: [f32; N]) -> f32 {
        math::dot(self.response(anchor, direction).at(anchor), direction)
    }

    pub fn strike(&mut self, anchor: [f32; N], impulse: [f32; N]) {
        let Shift { way, turn } = self.response(anchor, impulse);
        self.gain = Shift { way: math::add(self.gain.way, way), turn: self.gain.turn.plus_scaled(turn, 1.0) };
    }

    /// Works out where it is after a sub-step of `h` seconds, which ends `elapsed` seconds into the step.
    pub fn stray(&mut self, h: f32, elapsed: f32) {
        let (start, now): (&BodyState<N, D>, &BodyState<N, D>) = (&self.ends[0], &self.now[1]);
        let turned: D::Angular =
            start.angular_velocity.plus_scaled(now.angular_velocity, 1.0).scaled(0.5 * elapsed);
        let way: [f32; N] = self.strays[0].way.plus_scaled(math::add(self.gain.way, self.trim), h);
        let turn: D::Angular = self.strays[0].turn.plus_scaled(self.gain.turn, h);
        self.strays[1] = Shift {
            way: rein_in(way, math::sub(now.center, start.center), self.leeways[0]),
            turn: rein_in(turn, turned, self.leeways[1]),
        };
    }
}

/// A body may lag behind on the way that it has `gone`, and be `leeway` beside that.
fn rein_in<T: Floats>(stray: T, gone: T, leeway: f32) -> T {
    let lag: f32 = lesser(greater(-stray.dot(gone) / gone.dot(gone), 0.0), 1.0);
    let beside: T = stray.plus_scaled(gone, lag);
    let length: f32 = beside.length();
    if length <= leeway { stray } else { beside.scaled(leeway / length).plus_scaled(gone, -lag) }
}
