//! From stored records to a state's joints.

use super::{
    super::{
        Dim, N,
        joint_axes::{check_strength, check_swing, complete},
    },
    State,
    read::{Filling, in_order_of_row, no_room, refused},
    records::{Axis, Joint, Motor, Pool, Spring},
};
use crate::{
    base::{Error, check},
    math::spatial::freedoms,
    state::{
        self, Freedom, JointKind, JointLoad, JointRecord, JointSetup, JointShape, NONE, NewJoint,
        validate::{Validity, ensure, is_unit},
    },
};

pub(super) fn add_all(state: &mut State, joints: &[Joint], pool: Pool) -> Validity {
    let remains = |user_data: u64| JointRecord {
        user_data,
        bodies: [NONE; 2],
        next: [NONE; 2],
        previous: [NONE; 2],
        kind: JointKind::Ignore,
        collides: true,
    };
    state.joints.reserve_locks(joints.len()).map_err(no_room)?;
    let filling = Filling::start(&mut state.joints.pool, pool, joints.len(), remains(0))?;
    for joint in in_order_of_row(joints, "joint", |joint| joint.row)? {
        let Joint { slot, body_a, body_b, angle, force, torque, swing_torque, steady_spin, .. } = *joint;
        let are_live = body_a.into_iter().chain([body_b]).all(|body| state.bodies.pool.is_live(body));
        ensure!(are_live && body_a != Some(body_b), "joint {slot} lacks two bodies");
        ensure!(joint.frames.into_iter().all(is_unit), "joint {slot} has a frame that is no rotation");
        let new = checked(joint).map_err(refused("joint", slot))?;
        ensure!(fits_kind(&new), "joint {slot} has bodies or axes that its kind lacks");
        let load = JointLoad { forces: joint.axis_forces, swing_torque, angle, steady_spin, force, torque };
        state.joints.pool.choose(slot)?;
        state.insert_joint(&new, joint.next.map(|next| next.unwrap_or(NONE)), load);
    }
    filling.finish(&mut state.joints.pool, |removed| remains(removed.user_data))?;
    state.link_joints()
}

fn checked(joint: &Joint) -> Result<NewJoint<N, Dim>, Error> {
    let Joint { anchors, frames, collides, user_data, angle, .. } = *joint;
    let kind = joint.kind.into();
    let mut axes: [Freedom; 6] =
        std::array::from_fn(|index| joint.axes.get(index).map_or(Freedom::FREE, freedom));
    complete(kind, &mut axes[..freedoms(N)], || 0.0)?;
    for anchor in anchors {
        // A lock holds its body wherever that is.
        if joint.body_a.is_none() && kind == JointKind::General {
            check::finite("anchor", anchor)
        } else {
            check::offset("anchor", anchor)
        }?;
    }
    let max_swing = check_swing(joint.max_swing, kind)?;
    let setup = JointSetup {
        slot: NONE,
        bodies: [joint.body_a.unwrap_or(NONE), joint.body_b],
        anchors,
        frames,
        shape: JointShape::of::<N>(kind, &axes[..freedoms(N)], max_swing),
        max_swing,
        strength: check_strength(joint.strength)?,
    };
    Ok(NewJoint { kind, collides, user_data, setup, freedoms: axes, angle })
}

fn freedom(axis: &Axis) -> Freedom {
    match axis.clone() {
        Axis::Free => Freedom::FREE,
        Axis::Locked => Freedom::LOCKED,
        Axis::Detailed { limits, friction, spring, motor } => Freedom {
            limits,
            friction,
            spring: spring.map(|Spring { frequency, damping_ratio, rest }| state::Spring {
                frequency,
                damping_ratio,
                rest,
            }),
            motor: motor.map(|Motor { speed, position, max_force }| state::Motor {
                speed,
                position,
                max_force,
            }),
        },
    }
}

/// Whether calls could have made a joint of its kind like this.
fn fits_kind(NewJoint { kind, setup, freedoms, .. }: &NewJoint<N, Dim>) -> bool {
    let are_free_from = |first: usize| freedoms[first..].iter().all(|&freedom| freedom == Freedom::FREE);
    let linear = || freedoms[..N].iter().copied();
    (N == 3 || setup.max_swing.is_none())
        && match (kind, setup.bodies[0] == NONE) {
            (JointKind::Target, true) => {
                are_free_from(N) && linear().all(|axis| Freedom { motor: None, ..axis } == Freedom::FREE)
            }
            (JointKind::General, true) => {
                are_free_from(N)
                    && linear().all(|axis| axis == Freedom::FREE || axis == Freedom::LOCKED)
                    && (setup.max_swing, setup.strength) == (None, [f32::MAX; 2])
            }
            (JointKind::Target, false) | (_, true) => false,
            (JointKind::Distance, _) => are_free_from(1),
            (JointKind::Ignore, _) => are_free_from(0),
            _ => true,
        }
}
