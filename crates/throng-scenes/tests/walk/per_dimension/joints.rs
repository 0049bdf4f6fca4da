//! Builds random joints, and makes every call that changes one.

use throng::{Freedom, JointAxis, Motor, Spring};

use super::{N, Walk, builders::EXTENT, calls::call, engine::Joint, rotation, set_swing, with_axle_or_swing};
use crate::random::Random;

const MAX_JOINTS: usize = 40;

pub const AXES: [JointAxis; 6] =
    [JointAxis::X, JointAxis::Y, JointAxis::Z, JointAxis::Angle, JointAxis::SwingY, JointAxis::SwingZ];

fn limits(random: &mut Random) -> [f32; 2] {
    let min = random.number(-2.0..1.0);
    [min, if random.one_in(8) { min } else { min + random.number(-0.1..3.0) }]
}

fn spring(random: &mut Random) -> Spring {
    let spring = Spring::new(random.number(0.1..30.0), random.number(0.0..2.0));
    if random.flag() { spring.rest(random.number(-1.0..2.0)) } else { spring }
}

fn motor(random: &mut Random) -> Motor {
    let (goal, force) = (random.number(-5.0..5.0), random.number(0.0..200.0));
    match random.below(3) {
        0 => Motor::speed(goal, force),
        1 => Motor::position(goal, force),
        _ => Motor::position(goal, force).max_speed(random.number(0.0..9.0)),
    }
}

fn freedom(random: &mut Random) -> Freedom {
    (0..random.below(3)).fold(Freedom::FREE, |freedom, _| match random.below(5) {
        0 => Freedom::LOCKED,
        1 => freedom.friction(random.number(0.0..20.0)),
        2 => freedom.spring(spring(random)),
        3 => freedom.motor(motor(random)),
        _ => {
            let [min, max] = limits(random);
            freedom.limits(min, max)
        }
    })
}

impl Walk {
    fn new_joint(&mut self) -> Joint {
        let (a, b) = (self.body(), self.body());
        let random = &mut self.random;
        let joint = match random.below(10) {
            0 => Joint::fixed(a, b),
            1 | 2 => Joint::revolute(a, b),
            3 => Joint::prismatic(a, b),
            4 => Joint::distance(a, b),
            5 => Joint::wheel(a, b),
            6 => Joint::spherical(a, b),
            7 => Joint::target(b, random.number(0.0..200.0)),
            8 => Joint::general(a, b),
            _ => Joint::ignore(a, b),
        };
        (0..random.below(4)).fold(joint, |joint, _| match random.below(16) {
            0 => joint.anchor(random.vector::<N>(EXTENT)),
            1 => joint.anchors(random.vector::<N>(EXTENT), random.vector::<N>(EXTENT)),
            2 => joint.local_anchors(random.vector::<N>(1.0), random.vector::<N>(1.0)),
            3 => joint.axis(random.vector::<N>(1.0)),
            4 => joint.local_axis(random.vector::<N>(1.0)),
            5 => joint.local_frames(rotation(random), rotation(random)),
            6 => {
                let [min, max] = limits(random);
                joint.limits(min, max)
            }
            7 => joint.spring(spring(random)),
            8 => joint.motor(motor(random)),
            9 => joint.friction(random.number(0.0..20.0)),
            10 => joint.freedom(random.pick(&AXES), freedom(random)),
            11 => joint.collide(random.flag()),
            12 => joint.break_force(random.number(0.0..500.0)),
            13 => joint.break_torque(random.number(0.0..500.0)),
            14 => with_axle_or_swing(joint, random),
            _ => joint.user_data(random.user_data()),
        })
    }

    pub fn change_joint(&mut self) {
        let joint = self.joint();
        let has_room = self.world.joint_count() < MAX_JOINTS;
        let is_some = !self.random.one_in(4);
        match self.random.below(18) {
            0..6 if has_room => call!(self.add_joint(&self.new_joint())),
            6 if has_room => call!(self.add_joints(&self.several(Self::new_joint))),
            0..8 => call!(self.remove_joint(joint)),
            8 => call!(self.set_joint_limits(joint, is_some.then(|| limits(&mut self.random)))),
            9 => call!(self.set_joint_spring(joint, is_some.then(|| spring(&mut self.random)))),
            10 => call!(self.set_joint_motor(joint, is_some.then(|| motor(&mut self.random)))),
            11 => call!(self.set_joint_friction(joint, self.random.number(0.0..20.0))),
            12 => call!(self.set_joint_freedom(joint, self.random.pick(&AXES), freedom(&mut self.random))),
            13 => call!(self.set_joint_target(joint, self.random.vector::<N>(EXTENT))),
            14 => call!(self.set_joint_strength(
                joint,
                self.random.number(0.0..900.0),
                self.random.number(0.0..900.0)
            )),
            15 => call!(self.set_joint_collides(joint, self.random.flag())),
            16 => {
                let angle = is_some.then(|| self.random.number(0.0..3.2));
                self.apply(format_args!("set_swing{:?}", (joint, angle)), |world| {
                    set_swing(world, joint, angle)
                });
            }
            _ => call!(self.set_joint_data(joint, self.random.user_data())),
        }
    }
}
