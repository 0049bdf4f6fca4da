//! Checking a joint's description, and placing it on its bodies.

use std::f32::consts::PI;

use throng_exec::{greater, lesser};

use super::{
    Dim, Joint, N, Rotation,
    joint::Given,
    joint_axes::{check_strength, check_swing, complete},
    joint_frame,
};
use crate::{
    base::{Error, Floats, JointFault, check},
    joint::{Ends, Rows},
    math::{
        self, Dimension, spatial,
        vector64::{length, to_f32, to_f64},
    },
    state::{Freedom, JointKind, JointSetup, JointShape, Layout, NONE, NewJoint, State},
};

impl Joint {
    /// Checks the joint, and places it on its bodies as they now are.
    pub(super) fn resolve(&self, state: &State<N, Dim>) -> Result<NewJoint<N, Dim>, Error> {
        let Self { kind, collides, user_data, mut freedoms, .. } = *self;
        let mut bodies =
            [state.bodies.pool.slot(self.bodies[0].0)?, state.bodies.pool.slot(self.bodies[1].0)?];
        if kind == JointKind::Target {
            bodies[0] = NONE;
        } else if bodies[0] == bodies[1] {
            return Err(JointFault::SameBody.into());
        }
        self.fault.clone().map_or(Ok(()), Err)?;
        let poses = bodies.map(|body| PrecisePose::of(state, body));
        let max_swing = check_swing(self.max_swing, kind)?;
        let axes = &mut freedoms[..spatial::freedoms(N)];
        let mut setup = JointSetup {
            slot: NONE,
            bodies,
            anchors: self.place_anchors(poses)?,
            frames: self.place_frames(poses)?,
            shape: JointShape::of::<N>(kind, axes, max_swing),
            max_swing,
            strength: check_strength(self.strength)?,
        };

        let placement = Ends::of(&setup, &state.bodies).to_f64().place();
        let distance = math::saturate(length(placement.gap));
        if kind == JointKind::Distance && axes[0] == Freedom::FREE {
            axes[0].limits = Some([distance; 2]);
        }
        complete(kind, axes, || distance)?;
        setup.shape = JointShape::of::<N>(kind, axes, max_swing);
        // Frames that are given could be any number of turns apart. Of those, this takes the nearest to zero
        // that the limits allow.
        let middle = axes[N].limits.filter(|_| self.frames.is_some()).map(|[min, max]| {
            let inset = lesser(0.5 * max - 0.5 * min, PI);
            lesser(greater(0.0, min + inset), max - inset)
        });
        let near = check::finite("joint's angle", self.angle.or(middle).unwrap_or(0.0))?;
        let angle = Rows::new(&placement, Layout::Slide, near.into()).positions[N] as f32;
        Ok(NewJoint { kind, collides, user_data, setup, freedoms, angle })
    }

    fn place_anchors(&self, poses: [PrecisePose; 2]) -> Result<[[f32; N]; 2], Error> {
        let anchors = match self.anchors {
            Some(Given::Local(anchors)) => anchors,
            Some(Given::World([a, b])) => {
                let points = [check::finite("anchor", a)?, check::finite("anchor", b)?];
                [0, 1].map(|side| poses[side].to_local(to_f64(points[side])))
            }
            None if matches!(self.kind, JointKind::Distance | JointKind::Ignore) => [[0.0; N]; 2],
            None => [poses[0].to_local(poses[1].position), [0.0; N]],
        };
        Ok([check::offset("anchor", anchors[0])?, check::offset("anchor", anchors[1])?])
    }

    fn place_frames(&self, [a, b]: [PrecisePose; 2]) -> Result<[Rotation; 2], Error> {
        if let Some([on_a, on_b]) = self.frames {
            return Ok([Dim::rotation(on_a)?, Dim::rotation(on_b)?]);
        }
        let in_a = |direction: Option<Given<[f32; N]>>| -> Result<Option<[f64; N]>, Error> {
            let Some(given @ (Given::World(vector) | Given::Local(vector))) = direction else {
                return Ok(None);
            };
            let unit = math::vector64::normalize(to_f64(check::finite("axis", vector)?))
                .ok_or(JointFault::ZeroAxis)?;
            Ok(Some(if matches!(given, Given::World(_)) {
                spatial::rotate(a.inverse_rotation, unit)
            } else {
                unit
            }))
        };
        if self.axle.is_some() && self.kind != JointKind::Wheel {
            return Err(JointFault::Lacks("axle").into());
        }
        let on_a = joint_frame(self.kind, in_a(self.axis)?, in_a(self.axle)?)?;
        let in_world = spatial::compose::<f64, N>(spatial::inverse::<f64, N>(a.inverse_rotation), on_a);
        let on_b = spatial::compose::<f64, N>(b.inverse_rotation, in_world);
        // A 2D file holds a frame as an angle, so only a frame that has been one is saved to the bit.
        let [on_a, on_b] = [on_a, on_b].map(|frame| Dim::orientation(Rotation::first_of(&to_f32(frame))));
        Ok([Dim::rotation(on_a)?, Dim::rotation(on_b)?])
    }
}

/// The pose of a body, or of the world.
#[derive(Clone, Copy)]
struct PrecisePose {
    position: [f64; N],
    inverse_rotation: spatial::Rotation<f64>,
}

impl PrecisePose {
    fn of(state: &State<N, Dim>, body: u32) -> Self {
        let (position, rotation) = match body {
            NONE => ([0.0; N], Dim::IDENTITY),
            _ => {
                (state.bodies.precise_position(state.bodies.pool.row(body)), state.bodies.pose(body).rotation)
            }
        };
        let rotation = std::array::from_fn(|index| rotation.get(index).copied().map_or(0.0, f64::from));
        Self { position, inverse_rotation: spatial::inverse::<f64, N>(rotation) }
    }

    fn to_local(self, point: [f64; N]) -> [f32; N] {
        to_f32(spatial::rotate(self.inverse_rotation, math::sub(point, self.position)))
    }
}
