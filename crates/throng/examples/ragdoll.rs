//! A ragdoll is pushed down the stairs, loses its hat, and is picked up by one arm.
//!
//! It shows ball joints with cones, hinges with limits, joint friction, a joint that breaks, and dragging.

use glam::Vec3;
use throng::{
    BodyId, Error,
    d3::{Body, Collider, Joint, World},
};

/// The time step, in seconds.
const STEP: f32 = 1.0 / 60.0;

/// The torque with which each joint resists turning, in newton metres. It lets the limbs come to rest.
const JOINT_FRICTION: f32 = 1.0;

/// The top of the stairs, which lead down along x.
const LANDING: Vec3 = Vec3::new(0.0, 2.0, 0.0);

/// A capsule of flesh, which hangs from its parent by its start.
#[derive(Clone, Copy)]
struct Bone {
    body: BodyId,
    direction: Vec3,
}

impl Bone {
    /// Spawns a bone between two points, which are measured from the landing.
    fn new(world: &mut World, start: [f32; 3], end: [f32; 3], radius: f32) -> Result<Self, Error> {
        let direction = Vec3::from(end) - Vec3::from(start);
        let flesh = Collider::capsule(Vec3::ZERO, direction, radius).density(1000.0);
        // A joint's anchor is at its second body's origin by default, so the origin goes at the start.
        let body = world.spawn(&Body::dynamic().position(LANDING + Vec3::from(start)), &[flesh])?;
        Ok(Self { body, direction })
    }

    /// A ball joint. The bone swings within a cone about its present direction, and twists a little.
    fn socket(self, parent: Self, half_angle: f32) -> Joint {
        Joint::spherical(parent.body, self.body).axis(self.direction).swing(half_angle).limits(-0.5, 0.5)
    }

    /// A knee or an elbow, which bends only one way about its axis.
    fn hinge(self, parent: Self, axis: Vec3) -> Joint {
        Joint::revolute(parent.body, self.body).axis(axis).limits(0.0, 2.4)
    }
}

struct Ragdoll {
    chest: BodyId,
    head: BodyId,
    forearms: Vec<BodyId>,
}

impl Ragdoll {
    /// Stands a figure on the landing, facing along x.
    fn new(world: &mut World) -> Result<Self, Error> {
        let pelvis = Bone::new(world, [0.0, 0.98, 0.0], [0.0, 1.08, 0.0], 0.12)?;
        let chest = Bone::new(world, [0.0, 1.15, 0.0], [0.0, 1.38, 0.0], 0.13)?;
        let head = Bone::new(world, [0.0, 1.56, 0.0], [0.0, 1.68, 0.0], 0.09)?;
        let mut joints = vec![chest.socket(pelvis, 0.5), head.socket(chest, 0.7)];
        let mut forearms = Vec::new();
        for side in [-1.0, 1.0] {
            let (hip, shoulder) = (0.1 * side, 0.22 * side);
            let thigh = Bone::new(world, [0.0, 0.9, hip], [0.0, 0.54, hip], 0.07)?;
            let shin = Bone::new(world, [0.0, 0.48, hip], [0.0, 0.05, hip], 0.05)?;
            let arm = Bone::new(world, [0.0, 1.45, shoulder], [0.0, 1.2, shoulder], 0.045)?;
            let forearm = Bone::new(world, [0.0, 1.15, shoulder], [0.0, 0.85, shoulder], 0.04)?;
            joints.extend([thigh.socket(pelvis, 1.2), shin.hinge(thigh, Vec3::NEG_Z)]);
            joints.extend([arm.socket(chest, 2.5), forearm.hinge(arm, Vec3::Z)]);
            forearms.push(forearm.body);
        }
        let joints: Vec<Joint> = joints.into_iter().map(|joint| joint.friction(JOINT_FRICTION)).collect();
        world.add_joints(&joints)?;
        Ok(Self { chest: chest.body, head: head.body, forearms })
    }
}

/// Builds a floor at y = 0, and ten stairs that lead down to it from the landing.
fn build_stairs(world: &mut World) -> Result<(), Error> {
    let stair = |index: u8| {
        let center = LANDING + Vec3::new(0.25, -0.2, 0.0) * f32::from(index) - Vec3::new(0.8, 0.1, 0.0);
        Collider::cuboid([1.0, 0.1, 2.0]).offset(center).friction(0.2)
    };
    let mut solids: Vec<Collider> = (0..10).map(stair).collect();
    solids.push(Collider::cuboid([20.0, 0.5, 20.0]).offset([0.0, -0.5, 0.0]));
    world.spawn(&Body::fixed(), &solids)?;
    Ok(())
}

fn main() -> Result<(), Error> {
    let mut world = World::new();
    world.set_gravity([0.0, -9.81, 0.0])?;
    build_stairs(&mut world)?;
    let doll = Ragdoll::new(&mut world)?;

    // The hat is welded on, but only until it bears 100 newtons.
    let hat = Body::dynamic().position(LANDING + Vec3::Y * 1.8).mass(0.3);
    let hat = world.spawn(&hat, &[Collider::cuboid([0.12, 0.04, 0.12])])?;
    world.add_joint(&Joint::fixed(doll.head, hat).break_force(100.0))?;

    for step in 1..=900_u16 {
        let seconds = f32::from(step) * STEP;
        if seconds < 0.3 {
            world.apply_force(doll.chest, [400.0, 0.0, 30.0])?;
        }
        world.step(STEP)?;
        for broken in world.broken_joints() {
            println!("{seconds:.1} s: a knock of {:.0} N takes the hat off", broken.force);
        }
        if world.is_sleeping(doll.chest)? {
            let [x, y, _] = world.position(doll.head)?;
            println!("{seconds:.1} s: the doll is asleep, with its head {x:.1} m along and {y:.1} m up");
            break;
        }
    }

    // A game would move the target with the mouse. Here it rises at a metre a second, and then waits.
    let grip = Vec3::from(world.center_of_mass(doll.forearms[0])?);
    let hand = world.add_joint(&Joint::target(doll.forearms[0], 2000.0).anchor(grip))?;
    for step in 1..=600_u16 {
        world.set_joint_target(hand, grip + Vec3::Y * f32::from(step.min(240)) * STEP)?;
        world.step(STEP)?;
    }
    let [_, lift, _] = world.joint_force(hand)?;
    println!("it dangles from one arm, which bears {lift:.0} N");
    Ok(())
}
