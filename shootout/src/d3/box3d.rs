//! Box3D. Its sensors see each other and each reports the other, so such a pair makes two events.

use boxddd_sys::ffi::*;
use throng_scenes::{
    Kind, Script,
    d3::{Body, Collider, SceneDef, Shape},
};

use super::each::{motion::Motion, rays::Ray, rivals::Engine};

pub const NAME: &str = "Box3D";

pub struct World {
    world: b3WorldId,
    bodies: Vec<b3BodyId>,
    time_step: f32,
    substeps: i32,
}

fn vector([x, y, z]: [f32; 3]) -> b3Vec3 {
    b3Vec3 { x, y, z }
}

fn rotation([x, y, z, s]: [f32; 4]) -> b3Quat {
    b3Quat { v: vector([x, y, z]), s }
}

/// What all Box3D's worlds hold.
pub fn bytes() -> usize {
    // SAFETY: it only reads a counter.
    unsafe { b3GetByteCount() as usize }
}

impl World {
    pub fn new(scene: &SceneDef, threads: usize) -> Self {
        let is_elastic: bool = scene.script == Script::Recolour;
        // SAFETY: every definition starts from Box3D's default, and every id is one that it returned.
        unsafe {
            let mut definition: b3WorldDef = b3DefaultWorldDef();
            (definition.gravity, definition.enableSleep) =
                (vector(scene.description.gravity), scene.description.sleep);
            // Above one, it starts threads of its own.
            definition.workerCount = threads as u32;
            // By default it drops every bounce below 1 m/s, which is most of a gas's.
            definition.restitutionThreshold *= f32::from(!is_elastic);
            let world: b3WorldId = b3CreateWorld(&definition);
            let insert = |body: &Body| -> b3BodyId {
                let definition = b3BodyDef {
                    type_: match body.kind {
                        Kind::Static => b3BodyType_b3_staticBody,
                        Kind::Kinematic => b3BodyType_b3_kinematicBody,
                        Kind::Dynamic => b3BodyType_b3_dynamicBody,
                    },
                    position: vector(body.position),
                    rotation: rotation(body.rotation),
                    linearVelocity: vector(body.velocity),
                    angularVelocity: vector(body.angular_velocity),
                    ..b3DefaultBodyDef()
                };
                let id: b3BodyId = b3CreateBody(world, &definition);
                body.colliders.iter().for_each(|collider| attach(id, collider, is_elastic));
                id
            };
            Self {
                world,
                bodies: scene.description.bodies.iter().map(insert).collect(),
                time_step: scene.description.time_step,
                substeps: scene.description.substeps as i32,
            }
        }
    }
}

/// # Safety
/// The body must be live.
unsafe fn attach(body: b3BodyId, collider: &Collider, reports_contacts: bool) {
    // SAFETY: the definition starts from Box3D's default, and each shape outlives its call. A hull's arrays
    // follow its header, so the pointer is made from the whole box.
    unsafe {
        let mut definition: b3ShapeDef = b3DefaultShapeDef();
        (definition.isSensor, definition.enableSensorEvents) = (collider.trigger, collider.trigger);
        (definition.density, definition.enableContactEvents) =
            (collider.density.unwrap_or(1.0), reports_contacts);
        (definition.baseMaterial.friction, definition.baseMaterial.restitution) =
            (collider.friction, collider.restitution);
        let center: b3Vec3 = vector(collider.offset);
        match collider.shape {
            Shape::Ball { radius } => b3CreateSphereShape(body, &definition, &b3Sphere { center, radius }),
            Shape::Cuboid { half_extents: [x, y, z] } => {
                let hull: b3BoxHull = b3MakeTransformedBoxHull(
                    x,
                    y,
                    z,
                    b3Transform { p: center, q: rotation(collider.rotation) },
                );
                b3CreateHullShape(body, &definition, (&raw const hull).cast::<b3HullData>())
            }
            ref other => panic!("no built-in scene has a {other:?}"),
        };
    }
}

impl Engine for World {
    fn motion(&self, body: usize) -> Motion {
        let (id, array): (b3BodyId, _) = (self.bodies[body], |b3Vec3 { x, y, z }| [x, y, z]);
        // SAFETY: the body is live.
        unsafe {
            let b3Quat { v, s } = b3Body_GetRotation(id);
            Motion {
                position: array(b3Body_GetPosition(id)),
                rotation: [v.x, v.y, v.z, s],
                velocity: array(b3Body_GetLinearVelocity(id)),
                spin: array(b3Body_GetAngularVelocity(id)),
            }
        }
    }

    fn set_velocity(&mut self, body: usize, velocity: [f32; 3]) {
        // SAFETY: the body is live.
        unsafe { b3Body_SetLinearVelocity(self.bodies[body], vector(velocity)) }
    }

    fn step(&mut self) -> [u64; 2] {
        // SAFETY: the world is live.
        let (sensors, contacts): (b3SensorEvents, b3ContactEvents) = unsafe {
            b3World_Step(self.world, self.time_step, self.substeps);
            (b3World_GetSensorEvents(self.world), b3World_GetContactEvents(self.world))
        };
        [sensors.beginCount / 2 + contacts.beginCount, sensors.endCount / 2 + contacts.endCount]
            .map(|count| count as u64)
    }

    fn cast(&self, ray: &Ray) -> Option<f32> {
        let way: b3Vec3 = vector(ray.direction.map(|part| part * Ray::LENGTH));
        // SAFETY: the world is live.
        let hit: b3RayResult =
            unsafe { b3World_CastRayClosest(self.world, vector(ray.origin), way, b3DefaultQueryFilter()) };
        hit.hit.then_some(hit.fraction * Ray::LENGTH)
    }
}

impl Drop for World {
    fn drop(&mut self) {
        // SAFETY: the world is live, and is not used again.
        unsafe { b3DestroyWorld(self.world) }
    }
}
