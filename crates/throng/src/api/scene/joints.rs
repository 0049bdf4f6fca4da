//! A world's joints as the keys of a scene file, and back.

use std::f32::consts::PI;

use throng_files::scene as file;

use super::{
    super::{
        Dim, Given, Joint, N, World,
        joint_axes::{Setting, default_freedoms},
    },
    convert, keys,
};
use crate::{
    base::{BodyId, JointFault, SceneError},
    joint::Reading,
    state::{Freedom, JointAxis, JointKind, Motor, NONE, Spring, State},
};

const KINDS: [(JointKind, file::JointKind); 9] = [
    (JointKind::Fixed, file::JointKind::Fixed),
    (JointKind::Revolute, file::JointKind::Revolute),
    (JointKind::Prismatic, file::JointKind::Prismatic),
    (JointKind::Distance, file::JointKind::Distance),
    (JointKind::Wheel, file::JointKind::Wheel),
    (JointKind::Spherical, file::JointKind::Spherical),
    (JointKind::Target, file::JointKind::Target),
    (JointKind::General, file::JointKind::General),
    (JointKind::Ignore, file::JointKind::Ignore),
];

/// The key of each axis.
fn axis_keys(axes: &mut file::Axes) -> [(JointAxis, &mut Option<file::Freedom>); 6] {
    let file::Axes { x, y, z, angle, swing_y, swing_z } = axes;
    use JointAxis::*;
    [(X, x), (Y, y), (Z, z), (Angle, angle), (SwingY, swing_y), (SwingZ, swing_z)]
}

/// Adds the joints to a world that has just the scene's bodies.
pub fn add_all(world: &mut World, joints: &[keys::Joint]) -> Result<(), SceneError> {
    let bodies: Vec<BodyId> = world.bodies().take_while(|_| !joints.is_empty()).collect();
    for (index, keys) in joints.iter().enumerate() {
        let malformed =
            |message: String| SceneError::Malformed { message: format!("joints[{index}]: {message}") };
        let body = |key: &str, number: usize| {
            let missing =
                || format!("`{key}` is {number}, but the scene has {} bodies, counted from 0", bodies.len());
            bodies.get(number).copied().ok_or_else(|| malformed(missing()))
        };
        let a = match (keys.a, keys.kind == file::JointKind::Target) {
            (Some(a), false) => a,
            (None, true) => keys.b,
            (None, false) => return Err(malformed("missing field `a`".into())),
            (Some(_), true) => return Err(malformed("a target joint has only the body `b`".into())),
        };
        if keys.kind == file::JointKind::Target && keys.motor.is_none() {
            return Err(malformed("a target joint needs a `motor` with a `max_force`".into()));
        }
        let joint = build(keys, [body("a", a)?, body("b", keys.b)?]);
        world.add_joint(&joint).map_err(SceneError::at(format_args!("joints[{index}]")))?;
    }
    Ok(())
}

fn build(keys: &keys::Joint, [a, b]: [BodyId; 2]) -> Joint {
    let (kind, _) = KINDS.into_iter().find(|kind| kind.1 == keys.kind).expect("every kind is listed");
    let mut joint = Joint {
        axis: keys.axis.map(Given::Local),
        axle: keys.axle.map(Given::Local),
        frames: keys.frames,
        angle: keys.angle,
        max_swing: keys.swing,
        strength: [keys.break_force, keys.break_torque].map(|strength| strength.unwrap_or(f32::MAX)),
        fault: (N == 2 && (keys.swing.is_some() || keys.axle.is_some()))
            .then(|| JointFault::Lacks("cone or axle in 2D").into()),
        ..Joint::new(kind, a, b)
            .local_anchors(keys.anchor_a, keys.anchor_b)
            .collide(keys.collide)
            .user_data(keys.user_data)
    };
    for (axis, keys) in axis_keys(&mut keys.axes.as_deref().copied().unwrap_or_default()) {
        joint = keys.iter().fold(joint, |joint, keys| joint.freedom(axis, freedom(keys)));
    }
    let main = freedom(&file::Freedom {
        limits: keys.limits,
        spring: keys.spring,
        // A target joint's motor is always a servo.
        motor: keys.motor.map(|motor| file::Motor {
            position: motor.position.or((kind == JointKind::Target).then_some(0.0)),
            ..motor
        }),
        friction: keys.friction,
    });
    joint = main.limits.into_iter().fold(joint, |joint, [min, max]| joint.limits(min, max));
    joint = main.spring.into_iter().fold(joint, Joint::spring);
    joint = main.motor.into_iter().fold(joint, Joint::motor);
    if main.friction == 0.0 { joint } else { joint.friction(main.friction) }
}

fn freedom(keys: &file::Freedom) -> Freedom {
    Freedom {
        limits: keys.limits,
        friction: keys.friction,
        spring: keys.spring.map(|file::Spring { frequency, damping_ratio, rest }| Spring {
            frequency,
            damping_ratio,
            rest,
        }),
        motor: keys.motor.map(|file::Motor { speed, position, max_force }| {
            let unless_given = if position.is_some() { f32::MAX } else { 0.0 };
            Motor { speed: speed.unwrap_or(unless_given), position, max_force }
        }),
    }
}

fn freedom_keys(&Freedom { limits, friction, spring, motor }: &Freedom) -> file::Freedom {
    file::Freedom {
        limits,
        friction,
        spring: spring.map(|Spring { frequency, damping_ratio, rest }| file::Spring {
            frequency,
            damping_ratio,
            rest,
        }),
        motor: motor.map(|Motor { speed, position, max_force }| file::Motor {
            speed: Some(speed).filter(|&speed| speed != f32::MAX || position.is_none()),
            position,
            max_force,
        }),
    }
}

pub fn describe_all(state: &State<N, Dim>) -> Vec<keys::Joint> {
    let mut numbers =
        vec![0; if state.joints.setups.is_empty() { 0 } else { state.bodies.pool.slot_count() }];
    for (number, slot) in state.bodies.pool.live_slots().enumerate().take(numbers.len()) {
        numbers[slot as usize] = number;
    }
    let slots = state.joints.pool.live_slots().filter(|&slot| !state.joints.pool[slot].is_translation_lock());
    slots.map(|slot| describe(state, slot, &numbers)).collect()
}

/// `numbers` has the place in the file of each body, by slot.
fn describe(state: &State<N, Dim>, slot: u32, numbers: &[usize]) -> keys::Joint {
    let (record, row) = (&state.joints.pool[slot], state.joints.pool.row(slot));
    let setup = &state.joints.setups[row];
    let (_, kind) = KINDS.into_iter().find(|kind| kind.0 == record.kind).expect("every kind is listed");
    let has_angles = !matches!(record.kind, JointKind::Distance | JointKind::Target | JointKind::Ignore);
    let [break_force, break_torque] =
        setup.strength.map(|strength| (strength != f32::MAX).then_some(strength));
    let [a, b] = record.bodies;
    let angle = Reading::of(state, row).positions[N] as f32;
    let mut keys = keys::Joint {
        a: (a != NONE).then(|| numbers[a as usize]),
        frames: has_angles.then(|| setup.frames.map(convert::rotation_key)),
        // Without the key, the whole turns would be those that the limits suggest.
        angle: Some(angle)
            .filter(|angle| has_angles && (angle.abs() > 0.9 * PI || setup.shape.is_detailed(N))),
        swing: setup.max_swing,
        collide: record.collides,
        break_force,
        break_torque,
        user_data: record.user_data,
        ..keys::Joint::new(kind, [0, numbers[b as usize]], setup.anchors)
    };

    let (axes, defaults) = (state.joints.freedoms(slot), default_freedoms(record.kind));
    // A kind whose settings are all for the same axes has keys of its own for them.
    let main = Setting::Motor
        .axes(record.kind)
        .ok()
        .filter(|_| !matches!(record.kind, JointKind::Wheel | JointKind::Spherical));
    if let Some(main) = &main {
        file::Freedom {
            limits: keys.limits,
            spring: keys.spring,
            motor: keys.motor,
            friction: keys.friction,
        } = freedom_keys(&axes[main.start]);
    }
    if record.kind == JointKind::Distance && axes[0] == Freedom::FREE {
        // With nothing set, it would be read as a rod.
        keys.limits = Some([0.0, f32::MAX]);
    }
    let mut others = file::Axes::default();
    for (axis, keys) in axis_keys(&mut others) {
        let is_other = |index: &usize| {
            axes[*index] != defaults[*index] && !main.as_ref().is_some_and(|main| main.contains(index))
        };
        *keys = axis.index(N).ok().filter(is_other).map(|index| freedom_keys(&axes[index]));
    }
    keys::Joint { axes: (others != file::Axes::default()).then(|| others.into()), ..keys }
}
