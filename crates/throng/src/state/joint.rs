//! The data of one joint.

use super::{Freedom, JointKind};
use crate::{
    base::Floats,
    math::{Dimension, spatial::freedoms},
};

/// The data of a joint that the solver does not read. It is stored by slot.
#[derive(Clone, Copy)]
pub(crate) struct JointRecord {
    pub user_data: u64,
    /// The slots of A and B. A target joint has `NONE` for A.
    pub bodies: [u32; 2],
    /// The joint's neighbours in the list of each body's joints, or `NONE`.
    pub next: [u32; 2],
    pub previous: [u32; 2],
    pub kind: JointKind,
    /// Whether the two bodies' solids collide.
    pub collides: bool,
}

/// How a joint's linear axes lie, and which kernel solves it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layout {
    /// The anchors coincide, and nothing acts on the rotation.
    Pin,
    /// The anchors coincide. The linear axes are the world's, as are a pin's.
    Hinge,
    /// The linear axes are those of the frame on A.
    Slide,
    /// The first linear axis runs from A's anchor to B's, and nothing acts on the rotation.
    Line,
}

/// How a joint's axes differ, as one bit for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shape {
    pub layout: Layout,
    pub locked: u8,
    /// The axes whose [`Freedom`] must be read, because they are neither plainly free nor locked at zero.
    pub detailed: u8,
    /// Whether some axis has a motor to a position, in a joint that is not a target joint.
    pub has_servo: bool,
}

impl Shape {
    pub fn of<const N: usize>(kind: JointKind, axes: &[Freedom], max_swing: Option<f32>) -> Self {
        let bits = |test: fn(&Freedom) -> bool| -> u8 {
            axes.iter().enumerate().map(|(axis, freedom)| u8::from(test(freedom)) << axis).sum()
        };
        let mut locked = bits(Freedom::is_locked);
        let mut detailed = bits(|&freedom| freedom != Freedom::FREE && freedom != Freedom::LOCKED);
        let linear = (1 << N) - 1;
        // A cone without width and a rod without length have no direction to push in.
        if max_swing == Some(0.0) {
            [locked, detailed] = [locked | 0b11_0000, detailed & !0b11_0000];
        }
        let has_no_length = axes[0].limits.is_some_and(|[_, max]| max == 0.0);
        let layout = match kind {
            JointKind::Distance if has_no_length => {
                [locked, detailed] = [linear, 0];
                Layout::Pin
            }
            JointKind::Distance | JointKind::Target => Layout::Line,
            _ if locked & !detailed & linear != linear => Layout::Slide,
            _ if (locked | detailed) == linear && max_swing.is_none() => Layout::Pin,
            _ => Layout::Hinge,
        };
        let has_servo = kind != JointKind::Target
            && bits(|freedom| freedom.motor.is_some_and(|motor| motor.position.is_some())) != 0;
        Self { layout, locked, detailed, has_servo }
    }

    #[inline(always)]
    pub fn is_locked(self, axis: usize) -> bool {
        self.locked >> axis & 1 != 0
    }

    #[inline(always)]
    pub fn is_detailed(self, axis: usize) -> bool {
        self.detailed >> axis & 1 != 0
    }

    /// How many of the angular axes are not locked.
    pub fn free_rotations<const N: usize>(self) -> usize {
        (N..freedoms(N)).filter(|&axis| !self.is_locked(axis)).count()
    }
}

/// What every step reads of a joint. It is stored by row.
#[derive(Clone, Copy)]
pub(crate) struct JointSetup<const N: usize, D: Dimension<N>> {
    pub slot: u32,
    /// As in the [`JointRecord`].
    pub bodies: [u32; 2],
    /// The anchors, from each body's origin and in its frame. A target joint's first is a point in the world.
    pub anchors: [[f32; N]; 2],
    /// The rotation of the joint's frame on each body.
    pub frames: [D::Rotation; 2],
    pub shape: Shape,
    /// The half-angle of the cone in which B's x axis stays, in 3D.
    pub max_swing: Option<f32>,
    /// The force and the torque above which the joint breaks.
    pub strength: [f32; 2],
}

/// What steps have found out about a joint. It is stored by row.
#[derive(Clone, Copy)]
pub(crate) struct JointLoad<const N: usize, D: Dimension<N>> {
    /// The force along each axis in the last sub-step, with which the next step is warm started.
    pub forces: [f32; 6],
    /// The same for the cone. It is zero or negative.
    pub swing_torque: f32,
    /// The angle, with its whole turns.
    pub angle: f32,
    /// The recent mean angular velocity of a distance joint's line. See `exact/joints/stiffness.rs`.
    pub steady_spin: D::Angular,
    /// The mean force and torque on B over the last step, at its anchor.
    pub force: [f32; N],
    pub torque: D::Angular,
}

impl<const N: usize, D: Dimension<N>> JointLoad<N, D> {
    /// A load that has overflowed must not be passed on to the next step.
    #[inline]
    pub fn unless_overflowed(self) -> Self {
        if self.is_finite() { self } else { Self::default() }
    }

    /// No load, at this angle.
    pub fn at(angle: f32) -> Self {
        let zero = Floats::ZERO;
        Self { forces: [0.0; 6], swing_torque: 0.0, angle, steady_spin: zero, force: [0.0; N], torque: zero }
    }

    #[inline(always)]
    pub fn is_finite(&self) -> bool {
        let Self { forces, swing_torque, angle, steady_spin, force, torque } = self;
        let sum = |floats: &[f32]| -> f32 { floats.iter().sum() };
        let vectors = sum(steady_spin.floats()) + sum(force) + sum(torque.floats());
        (sum(&forces[..freedoms(N)]) + swing_torque + angle + vectors).is_finite()
    }
}

impl<const N: usize, D: Dimension<N>> Default for JointLoad<N, D> {
    fn default() -> Self {
        Self::at(0.0)
    }
}
