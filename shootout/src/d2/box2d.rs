//! Runs a scene in Box2D. Two overlapping sensors each report the other, so the counts of their events are
//! halved.

use std::ffi::{CStr, c_char};

use boxdd_sys::ffi::*;
use throng_scenes::{
    Kind, Script,
    d2::{Body, Collider, SceneDef, Shape},
};

use super::{
    geometry::rod_inertia,
    per_dimension::{
        motion::Motion,
        pivot::Pivot,
        rays::Ray,
        rivals::{Engine, Tuning},
    },
    values::LOCKED,
};

pub const NAME: &str = "Box2D";

pub struct World {
    world: b2WorldId,
    bodies: Vec<b2BodyId>,
    time_step: f32,
    substeps: i32,
}

fn vector([x, y]: [f32; 2]) -> b2Vec2 {
    b2Vec2 { x, y }
}

fn rotation(angle: f32) -> b2Rot {
    let (s, c) = libm::sincosf(angle);
    b2Rot { c, s }
}

/// Box2D would print its warnings in the middle of a table.
unsafe extern "C" fn warn(message: *const c_char) {
    // SAFETY: Box2D passes a string that ends in a zero.
    eprintln!("Box2D: {}", unsafe { CStr::from_ptr(message) }.to_string_lossy());
}

/// Returns the bytes that all of Box2D's worlds hold.
pub fn bytes() -> usize {
    // SAFETY: the call only reads a counter.
    unsafe { b2GetByteCount() as usize }
}

impl World {
    pub fn new(scene: &SceneDef, threads: usize, tuning: Tuning) -> Self {
        let is_elastic = scene.script == Script::Recolour;
        // SAFETY: every definition starts from Box2D's default, and every id is one that it returned.
        unsafe {
            b2SetLogFcn(Some(warn));
            let mut definition = b2DefaultWorldDef();
            definition.gravity = vector(scene.description.gravity);
            definition.enableSleep = scene.description.sleep;
            definition.workerCount = threads as i32;
            // By default Box2D ignores restitution below 1 m/s, and most collisions in a gas are slower than
            // that.
            definition.restitutionThreshold *= f32::from(!is_elastic && !tuning.is_unrestricted);
            definition.contactHertz *= tuning.stiffness;
            let world = b2CreateWorld(&definition);
            let insert = |body: &Body| {
                let mut definition = b2BodyDef {
                    type_: match body.kind {
                        Kind::Static => b2BodyType_b2_staticBody,
                        Kind::Kinematic => b2BodyType_b2_kinematicBody,
                        Kind::Dynamic => b2BodyType_b2_dynamicBody,
                        Kind::Character => panic!("only Rapier is raced with characters"),
                    },
                    position: vector(body.position),
                    rotation: rotation(body.rotation),
                    linearVelocity: vector(body.velocity),
                    angularVelocity: body.angular_velocity,
                    isBullet: body.bullet,
                    allowFastRotation: tuning.is_unrestricted,
                    ..b2DefaultBodyDef()
                };
                definition.motionLocks.angularZ = body.rotation_locked == LOCKED;
                let id = b2CreateBody(world, &definition);
                body.colliders.iter().for_each(|collider| attach(id, collider, is_elastic));
                id
            };
            let bodies: Vec<b2BodyId> = scene.description.bodies.iter().map(insert).collect();
            Pivot::all(&scene.description).iter().for_each(|pivot| join(world, &bodies, pivot));
            Self {
                world,
                bodies,
                time_step: scene.description.time_step,
                substeps: scene.description.substeps as i32,
            }
        }
    }
}

/// Adds a collider to a body.
///
/// # Safety
/// The body must be live.
unsafe fn attach(body: b2BodyId, collider: &Collider, reports_contacts: bool) {
    // SAFETY: the definition starts from Box2D's default, and each shape outlives its call.
    unsafe {
        let mut definition = b2DefaultShapeDef();
        definition.isSensor = collider.trigger;
        definition.enableSensorEvents = collider.trigger;
        definition.filter.categoryBits = collider.layers.into();
        definition.filter.maskBits = collider.mask.into();
        definition.density = collider.density.unwrap_or(1.0);
        definition.enableContactEvents = reports_contacts;
        definition.material.friction = collider.friction;
        definition.material.restitution = collider.restitution;
        let center = vector(collider.offset);
        match collider.shape {
            Shape::Ball { radius } => b2CreateCircleShape(body, &definition, &b2Circle { center, radius }),
            Shape::Cuboid { half_extents: [x, y] } => b2CreatePolygonShape(
                body,
                &definition,
                &b2MakeOffsetBox(x, y, center, rotation(collider.rotation)),
            ),
            Shape::Polygon { ref vertices } => {
                let points: Vec<b2Vec2> = vertices.iter().copied().map(vector).collect();
                let hull = b2ComputeHull(points.as_ptr(), points.len() as i32);
                b2CreatePolygonShape(body, &definition, &b2MakePolygon(&hull, 0.0))
            }
            Shape::Capsule { a, b, radius } => b2CreateCapsuleShape(
                body,
                &definition,
                &b2Capsule { center1: vector(a), center2: vector(b), radius },
            ),
            Shape::Chain { .. } | Shape::Tiles { .. } => panic!("Box2D is in no race that has a level"),
            Shape::Segment { a, b } => {
                let shape = b2CreateSegmentShape(
                    body,
                    &definition,
                    &b2Segment { point1: vector(a), point2: vector(b) },
                );
                // A segment has no area, so Box2D gives it no mass.
                if b2Body_GetType(body) == b2BodyType_b2_dynamicBody {
                    b2Body_SetMassData(
                        body,
                        b2MassData { mass: 1.0, center, rotationalInertia: rod_inertia(a, b) },
                    );
                }
                shape
            }
        };
    }
}

/// Adds a joint between two of `bodies`.
///
/// # Safety
/// The world and the bodies must be live.
unsafe fn join(world: b2WorldId, bodies: &[b2BodyId], pivot: &Pivot) {
    // SAFETY: the definition starts from Box2D's default.
    unsafe {
        let mut definition = b2DefaultRevoluteJointDef();
        let base = &mut definition.base;
        [base.bodyIdA, base.bodyIdB] = pivot.bodies.map(|body| bodies[body]);
        [base.localFrameA, base.localFrameB] = pivot.frames.map(|frame| b2Transform {
            p: vector(frame.translation.into()),
            q: rotation(frame.rotation.angle()),
        });
        base.collideConnected = pivot.collides;
        definition.enableLimit = pivot.limits.is_some();
        [definition.lowerAngle, definition.upperAngle] = pivot.limits.unwrap_or_default();
        b2CreateRevoluteJoint(world, &definition);
    }
}

impl Engine for World {
    fn motion(&self, body: usize) -> Motion {
        let id = self.bodies[body];
        let array = |b2Vec2 { x, y }| [x, y];
        // SAFETY: the body is live.
        unsafe {
            let b2Rot { c, s } = b2Body_GetRotation(id);
            Motion {
                position: array(b2Body_GetPosition(id)),
                rotation: libm::atan2f(s, c),
                velocity: array(b2Body_GetLinearVelocity(id)),
                spin: b2Body_GetAngularVelocity(id),
            }
        }
    }

    fn set_velocity(&mut self, body: usize, velocity: [f32; 2]) {
        // SAFETY: the body is live.
        unsafe { b2Body_SetLinearVelocity(self.bodies[body], vector(velocity)) }
    }

    fn step(&mut self) -> [u64; 2] {
        // SAFETY: the world is live.
        let (sensors, contacts) = unsafe {
            b2World_Step(self.world, self.time_step, self.substeps);
            (b2World_GetSensorEvents(self.world), b2World_GetContactEvents(self.world))
        };
        [sensors.beginCount / 2 + contacts.beginCount, sensors.endCount / 2 + contacts.endCount]
            .map(|count| count as u64)
    }

    fn cast(&self, ray: &Ray) -> Option<f32> {
        let translation = vector(ray.direction.map(|component| component * Ray::LENGTH));
        // SAFETY: the world is live.
        let hit = unsafe {
            b2World_CastRayClosest(self.world, vector(ray.origin), translation, b2DefaultQueryFilter())
        };
        hit.hit.then_some(hit.fraction * Ray::LENGTH)
    }
}

impl Drop for World {
    fn drop(&mut self) {
        // SAFETY: the world is live, and is not used again.
        unsafe { b2DestroyWorld(self.world) }
    }
}
