//! Box3D, with sensors that see each other. Each reports the other, so a pair makes two events.

use boxddd_sys::ffi::*;
use throng_scenes::{
    Kind,
    d3::{Body, Scene, Shape},
};

use super::Engine;

pub struct World {
    world: b3WorldId,
    bodies: Vec<b3BodyId>,
    time_step: f32,
    substeps: i32,
}

fn vector([x, y, z]: [f32; 3]) -> b3Vec3 {
    b3Vec3 { x, y, z }
}

impl World {
    pub fn new(scene: &Scene) -> Self {
        // SAFETY: every definition starts from Box3D's default, and every id is one that it returned.
        unsafe {
            let world = b3CreateWorld(&b3WorldDef {
                gravity: vector(scene.gravity),
                enableSleep: scene.sleep,
                ..b3DefaultWorldDef()
            });
            let sensor = b3ShapeDef { isSensor: true, enableSensorEvents: true, ..b3DefaultShapeDef() };
            let insert = |body: &Body| -> b3BodyId {
                let [x, y, z, s] = body.rotation;
                let definition = b3BodyDef {
                    type_: match body.kind {
                        Kind::Static => b3BodyType_b3_staticBody,
                        Kind::Kinematic => b3BodyType_b3_kinematicBody,
                        Kind::Dynamic => b3BodyType_b3_dynamicBody,
                    },
                    position: vector(body.position),
                    rotation: b3Quat { v: vector([x, y, z]), s },
                    linearVelocity: vector(body.velocity),
                    angularVelocity: vector(body.angular_velocity),
                    ..b3DefaultBodyDef()
                };
                let id: b3BodyId = b3CreateBody(world, &definition);
                let Shape::Ball { radius } = body.colliders[0].shape else {
                    panic!("the 3D scenes hold only balls")
                };
                b3CreateSphereShape(id, &sensor, &b3Sphere { center: vector([0.0; 3]), radius });
                id
            };
            Self {
                world,
                bodies: scene.bodies.iter().map(insert).collect(),
                time_step: scene.time_step,
                substeps: scene.substeps as i32,
            }
        }
    }
}

impl Engine<3> for World {
    fn motion(&self, body: usize) -> ([f32; 3], [f32; 3]) {
        // SAFETY: the body is live.
        let (position, velocity) =
            unsafe { (b3Body_GetPosition(self.bodies[body]), b3Body_GetLinearVelocity(self.bodies[body])) };
        ([position.x, position.y, position.z], [velocity.x, velocity.y, velocity.z])
    }

    fn set_velocity(&mut self, body: usize, velocity: [f32; 3]) {
        // SAFETY: the body is live.
        unsafe { b3Body_SetLinearVelocity(self.bodies[body], vector(velocity)) }
    }

    fn step(&mut self) -> [u64; 2] {
        // SAFETY: the world is live.
        let events: b3SensorEvents = unsafe {
            b3World_Step(self.world, self.time_step, self.substeps);
            b3World_GetSensorEvents(self.world)
        };
        [events.beginCount, events.endCount].map(|count| count as u64 / 2)
    }
}

impl Drop for World {
    fn drop(&mut self) {
        // SAFETY: the world is live, and is not used again.
        unsafe { b3DestroyWorld(self.world) }
    }
}
