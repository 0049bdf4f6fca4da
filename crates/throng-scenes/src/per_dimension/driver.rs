//! Drives a scene's car, by a user's controls or by itself.

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};
use throng::{BodyId, Error, Freedom, JointAxis, JointId, Motor};
use throng_exec::greater;

use super::{
    N,
    car::{STEERING_TORQUE, WHEEL_RADIUS},
    engine::World,
    quaternion,
};
use crate::{CarControls, Script, vector::to_vec3};

/// The speed at full throttle, in metres per second.
const TOP_SPEED: f32 = 14.0;

/// The throttle at which the car drives itself.
const CRUISE: f32 = 0.35;

/// The greatest torque on each wheel with the throttle open, and with it shut, in newton metres.
const DRIVING_TORQUE: f32 = 300.0;
const COASTING_TORQUE: f32 = 80.0;

/// The angle of the front wheels at full lock, in radians, and how fast they turn, in radians per second.
const FULL_LOCK: f32 = 0.5;
const STEERING_RATE: f32 = 2.0;

/// Above this speed, in metres per second, the lock shrinks so that a turn is no harder. A harder one would
/// roll the car over.
const CORNERING_SPEED: f32 = 5.0;

/// How hard the car steers back to the middle of the course, in full locks per metre that it has strayed.
const CENTRING: f32 = 0.2;

/// The car turns back by itself once it has been slower than this many metres per second for this many
/// seconds.
const STALL_SPEED: f32 = 0.5;
const STALL_TIME: f32 = 2.0;

pub struct Driver {
    chassis: BodyId,
    /// The joint of each wheel, and whether it steers.
    wheels: Vec<(JointId, bool)>,
    /// The user's controls, once they have been touched.
    controls: Option<CarControls>,
    /// The least and the greatest x to which the car drives itself.
    turns: [f32; 2],
    pub course: Course,
}

/// How the car is getting on by itself.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Course {
    /// 1 while the car drives itself forwards, and -1 while it reverses.
    direction: f32,
    /// How long the car has been stalled, in seconds.
    stalled: f32,
}

impl Driver {
    /// The driver of a world that has just been built, if its script has one.
    pub fn for_scene(script: Script<N>, world: &World) -> Option<Self> {
        let Script::Drive { turns } = script else { return None };
        let chassis = world.bodies().next()?;
        let steers = |wheel| world.joint_freedom(wheel, JointAxis::SwingY).is_ok_and(|it| it.motor.is_some());
        let wheels = world.joints_of(chassis).ok()?.map(|wheel| (wheel, steers(wheel))).collect();
        Some(Self { chassis, wheels, controls: None, turns, course: Course { direction: 1.0, stalled: 0.0 } })
    }

    /// Where the chassis is, unless it has been removed.
    pub fn position(&self, world: &World) -> Option<Vec3> {
        world.position(self.chassis).ok().map(to_vec3)
    }

    pub fn set_controls(&mut self, controls: CarControls) {
        if self.controls.is_some() || controls != CarControls::default() {
            self.controls = Some(controls);
        }
    }

    /// Sets the motors of the wheels that the car still has, for a step of `dt`.
    pub fn steer(&mut self, world: &mut World, dt: f32) -> Result<(), Error> {
        let Some(position) = self.position(world) else { return Ok(()) };
        let CarControls { throttle, steering } = match self.controls {
            Some(controls) => controls,
            None => self.own_controls(world, position, dt)?,
        };
        // A wheel that rolls towards +x turns clockwise about z.
        let spin = -throttle.clamp(-1.0, 1.0) * TOP_SPEED / WHEEL_RADIUS;
        let motor = Motor::speed(spin, if throttle == 0.0 { COASTING_TORQUE } else { DRIVING_TORQUE });
        let speed_squared: f32 = world.velocity(self.chassis)?.iter().map(|part| part * part).sum();
        let lock = FULL_LOCK / greater(speed_squared / (CORNERING_SPEED * CORNERING_SPEED), 1.0);
        let servo = Motor::position(steering.clamp(-1.0, 1.0) * lock, STEERING_TORQUE);
        self.wheels.retain(|&(wheel, _)| world.contains_joint(wheel));
        for &(wheel, steers) in &self.wheels {
            world.set_joint_motor(wheel, motor)?;
            if steers {
                let freedom = Freedom::FREE.motor(servo.max_speed(STEERING_RATE));
                world.set_joint_freedom(wheel, JointAxis::SwingY, freedom)?;
            }
        }
        Ok(())
    }

    /// The controls that take the car to and fro along the middle of the course.
    fn own_controls(&mut self, world: &World, position: Vec3, dt: f32) -> Result<CarControls, Error> {
        let is_slow = world.velocity(self.chassis)?[0].abs() < STALL_SPEED;
        let course = &mut self.course;
        course.stalled = if is_slow { course.stalled + dt } else { 0.0 };
        let goal = self.turns[usize::from(course.direction > 0.0)];
        if (position.x - goal) * course.direction > 0.0 || course.stalled > STALL_TIME {
            (course.direction, course.stalled) = (-course.direction, 0.0);
        }
        let heading = sideways(quaternion(world.rotation(self.chassis)?));
        let steering = CENTRING * position.z + 2.0 * course.direction * heading;
        Ok(CarControls { throttle: CRUISE * course.direction, steering })
    }
}

/// The z of the rotated x axis. It is written out, since glam's product has other bits on other platforms.
fn sideways(rotation: Quat) -> f32 {
    2.0 * (rotation.x * rotation.z - rotation.w * rotation.y)
}
