//! Box2D, with sensors that see each other. Each reports the other, so a pair makes two events.

use boxdd_sys::ffi::*;
use throng_scenes::{
    Kind,
    d2::{Body, Scene, Shape},
};

use super::Engine;

pub struct World {
    world: b2WorldId,
    bodies: Vec<b2BodyId>,
    time_step: f32,
    substeps: i32,
}

fn vector([x, y]: [f32; 2]) -> b2Vec2 {
    b2Vec2 { x, y }
}

impl World {
    pub fn new(scene: &Scene) -> Self {
        // SAFETY: every definition starts from Box2D's default, and every id is one that it returned.
        unsafe {
            let world = b2CreateWorld(&b2WorldDef {
                gravity: vector(scene.gravity),
                enableSleep: scene.sleep,
                ..b2DefaultWorldDef()
            });
            let sensor = b2ShapeDef { isSensor: true, enableSensorEvents: true, ..b2DefaultShapeDef() };
            let insert = |body: &Body| -> b2BodyId {
                let (s, c): (f32, f32) = libm::sincosf(body.rotation);
                let definition = b2BodyDef {
                    type_: match body.kind {
                        Kind::Static => b2BodyType_b2_staticBody,
                        Kind::Kinematic => b2BodyType_b2_kinematicBody,
                        Kind::Dynamic => b2BodyType_b2_dynamicBody,
                    },
                    position: vector(body.position),
                    rotation: b2Rot { c, s },
                    linearVelocity: vector(body.velocity),
                    angularVelocity: body.angular_velocity,
                    ..b2DefaultBodyDef()
                };
                let id: b2BodyId = b2CreateBody(world, &definition);
                match body.colliders[0].shape {
                    Shape::Ball { radius } => {
                        b2CreateCircleShape(id, &sensor, &b2Circle { center: vector([0.0; 2]), radius })
                    }
                    Shape::Cuboid { half_extents: [x, y] } => {
                        b2CreatePolygonShape(id, &sensor, &b2MakeBox(x, y))
                    }
                    Shape::Polygon { ref vertices } => {
                        let points: Vec<b2Vec2> = vertices.iter().copied().map(vector).collect();
                        b2CreatePolygonShape(
                            id,
                            &sensor,
                            &b2MakePolygon(&b2ComputeHull(points.as_ptr(), points.len() as i32), 0.0),
                        )
                    }
                };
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

impl Engine<2> for World {
    fn motion(&self, body: usize) -> ([f32; 2], [f32; 2]) {
        // SAFETY: the body is live.
        let (position, velocity) =
            unsafe { (b2Body_GetPosition(self.bodies[body]), b2Body_GetLinearVelocity(self.bodies[body])) };
        ([position.x, position.y], [velocity.x, velocity.y])
    }

    fn set_velocity(&mut self, body: usize, velocity: [f32; 2]) {
        // SAFETY: the body is live.
        unsafe { b2Body_SetLinearVelocity(self.bodies[body], vector(velocity)) }
    }

    fn step(&mut self) -> [u64; 2] {
        // SAFETY: the world is live.
        let events: b2SensorEvents = unsafe {
            b2World_Step(self.world, self.time_step, self.substeps);
            b2World_GetSensorEvents(self.world)
        };
        [events.beginCount, events.endCount].map(|count| count as u64 / 2)
    }
}

impl Drop for World {
    fn drop(&mut self) {
        // SAFETY: the world is live, and is not used again.
        unsafe { b2DestroyWorld(self.world) }
    }
}
