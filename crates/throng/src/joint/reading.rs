//! A joint's positions and speeds between steps.

use super::{Ends, Law, Rows};
use crate::{
    base::Floats,
    geometry::Geometry,
    math::spatial::freedoms,
    state::{JointKind, Layout, NONE, State},
};

/// A motor counts as running if its axis moves at this fraction of the speed that it wants.
const RUNNING_FRACTION: f64 = 0.1;

/// A servo that wants less than this speed has arrived.
const ARRIVAL_SPEED: f64 = 0.02;

pub(crate) struct Reading {
    pub positions: [f64; 6],
    pub speeds: [f64; 6],
}

impl Reading {
    pub fn of<const N: usize, D: Geometry<N>>(
        State { bodies, joints, .. }: &State<N, D>,
        row: usize,
    ) -> Self {
        let setup = &joints.setups[row];
        let is_line = matches!(joints.pool[setup.slot].kind, JointKind::Distance | JointKind::Target);
        let placement = Ends::of(setup, bodies).to_f64().place();
        let layout = if is_line { Layout::Line } else { Layout::Slide };
        let rows = Rows::new(&placement, layout, joints.loads[row].angle.into());
        let velocities = setup.bodies.map(|body| {
            let mut velocity = [0.0; 6];
            if body != NONE {
                let body = bodies.view(body);
                let (linear, angular) =
                    (body.hot.velocity.get(body.lane()), body.cold.angular_velocity.get(body.lane()));
                velocity
                    .iter_mut()
                    .zip(linear.iter().chain(angular.floats()))
                    .for_each(|(to, &from)| *to = from.into());
            }
            velocity
        });
        Self { positions: rows.positions, speeds: rows.rates(&velocities) }
    }

    /// Whether a motor of the joint in a row is moving its axis, however slowly. One that has stalled is not.
    pub fn is_motor_running<const N: usize, D: Geometry<N>>(state: &State<N, D>, row: usize) -> bool {
        let setup = &state.joints.setups[row];
        (0..freedoms(N)).any(|axis| {
            let freedom = state.joints.freedom(setup, axis);
            let Some(motor) = freedom.motor.filter(|_| !setup.shape.is_locked(axis)) else { return false };
            let Self { positions, speeds } = Self::of(state, row);
            let unbounded = f64::from(f32::MAX);
            let law = Law::of(freedom, setup.shape.layout);
            let wanted = law.motor_speed(positions[axis], unbounded, unbounded);
            let has_arrived =
                law.is_servo() && wanted.abs() < ARRIVAL_SPEED && wanted.abs() < motor.speed.abs().into();
            !has_arrived && speeds[axis] * wanted > RUNNING_FRACTION * wanted * wanted
        })
    }
}
