//! Runs a scene in Box3D. Two overlapping sensors each report the other, so the counts of their events are
//! halved.

use std::{f32::consts::FRAC_PI_2, ptr};

use boxddd_sys::ffi::*;
use rapier3d::math::Rotation as Quaternion;
use throng_scenes::{
    Kind, Script,
    d3::{Body, Collider, SceneDef, Shape},
};

use super::{
    per_dimension::{
        motion::Motion,
        pivot::Pivot,
        rays::Ray,
        rivals::{Engine, Tuning},
    },
    values::LOCKED,
};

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

/// Returns the bytes that all of Box3D's worlds hold.
pub fn bytes() -> usize {
    // SAFETY: the call only reads a counter.
    unsafe { b3GetByteCount() as usize }
}

impl World {
    pub fn new(scene: &SceneDef, threads: usize, tuning: Tuning) -> Self {
        let is_elastic = scene.script == Script::Recolour;
        // SAFETY: every definition starts from Box3D's default, and every id is one that it returned.
        unsafe {
            let mut definition = b3DefaultWorldDef();
            definition.gravity = vector(scene.description.gravity);
            definition.enableSleep = scene.description.sleep;
            // With more than one worker, Box3D starts threads of its own.
            definition.workerCount = threads as u32;
            // By default Box3D ignores restitution below 1 m/s, and most collisions in a gas are slower than
            // that.
            definition.restitutionThreshold *= f32::from(!is_elastic && !tuning.is_unrestricted);
            definition.contactHertz *= tuning.stiffness;
            let world = b3CreateWorld(&definition);
            let insert = |body: &Body| {
                let mut definition = b3BodyDef {
                    type_: match body.kind {
                        Kind::Static => b3BodyType_b3_staticBody,
                        Kind::Kinematic => b3BodyType_b3_kinematicBody,
                        Kind::Dynamic => b3BodyType_b3_dynamicBody,
                        Kind::Character => panic!("only Rapier is raced with characters"),
                    },
                    position: vector(body.position),
                    rotation: rotation(body.rotation),
                    linearVelocity: vector(body.velocity),
                    angularVelocity: vector(body.angular_velocity),
                    isBullet: body.bullet,
                    allowFastRotation: tuning.is_unrestricted,
                    ..b3DefaultBodyDef()
                };
                let locks = &mut definition.motionLocks;
                [locks.angularX, locks.angularY, locks.angularZ] = [body.rotation_locked == LOCKED; 3];
                let id = b3CreateBody(world, &definition);
                body.colliders.iter().for_each(|collider| attach(id, collider, is_elastic));
                id
            };
            let bodies: Vec<b3BodyId> = scene.description.bodies.iter().map(insert).collect();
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
unsafe fn attach(body: b3BodyId, collider: &Collider, reports_contacts: bool) {
    // SAFETY: the definition starts from Box3D's default, and each shape outlives its call. A hull's arrays
    // follow its header, so the pointer is taken from the whole `b3BoxHull`, and not from the header alone.
    unsafe {
        let mut definition = b3DefaultShapeDef();
        definition.isSensor = collider.trigger;
        definition.enableSensorEvents = collider.trigger;
        definition.filter.categoryBits = collider.layers.into();
        definition.filter.maskBits = collider.mask.into();
        definition.density = collider.density.unwrap_or(1.0);
        definition.enableContactEvents = reports_contacts;
        definition.baseMaterial.friction = collider.friction;
        definition.baseMaterial.restitution = collider.restitution;
        let center = vector(collider.offset);
        match collider.shape {
            Shape::Ball { radius } => b3CreateSphereShape(body, &definition, &b3Sphere { center, radius }),
            Shape::Cuboid { half_extents: [x, y, z] } => {
                let hull = b3MakeTransformedBoxHull(
                    x,
                    y,
                    z,
                    b3Transform { p: center, q: rotation(collider.rotation) },
                );
                b3CreateHullShape(body, &definition, (&raw const hull).cast::<b3HullData>())
            }
            Shape::Capsule { a, b, radius } => b3CreateCapsuleShape(
                body,
                &definition,
                &b3Capsule { center1: vector(a), center2: vector(b), radius },
            ),
            Shape::Hull { ref points } => {
                let points: Vec<b3Vec3> = points.iter().copied().map(vector).collect();
                let hull = b3CreateHull(points.as_ptr(), points.len() as i32, points.len() as i32);
                let shape = b3CreateHullShape(body, &definition, hull);
                b3DestroyHull(hull);
                shape
            }
            Shape::Mesh { ref vertices, ref triangles } => {
                let mut vertices: Vec<b3Vec3> = vertices.iter().copied().map(vector).collect();
                let mut indices: Vec<i32> = triangles.iter().flatten().map(|&index| index as i32).collect();
                let mesh = b3MeshDef {
                    vertices: vertices.as_mut_ptr(),
                    indices: indices.as_mut_ptr(),
                    materialIndices: ptr::null_mut(),
                    weldTolerance: 0.0,
                    vertexCount: vertices.len() as i32,
                    triangleCount: triangles.len() as i32,
                    weldVertices: false,
                    // Box3D advises this for a grid.
                    useMedianSplit: true,
                    identifyEdges: true,
                };
                // The shape borrows the mesh, which is therefore never freed.
                b3CreateMeshShape(
                    body,
                    &definition,
                    b3CreateMesh(&mesh, ptr::null_mut(), 0),
                    vector([1.0; 3]),
                )
            }
            _ => panic!("no race has {:?}", collider.shape),
        };
    }
}

/// Adds a joint between two of `bodies`.
///
/// # Safety
/// The world and the bodies must be live.
unsafe fn join(world: b3WorldId, bodies: &[b3BodyId], pivot: &Pivot) {
    // Box3D's hinges and cones lie along the z of their frames, where a pivot's lie along x.
    let z_to_x = Quaternion::from_rotation_y(FRAC_PI_2);
    let place = |base: &mut b3JointDef| {
        [base.bodyIdA, base.bodyIdB] = pivot.bodies.map(|body| bodies[body]);
        [base.localFrameA, base.localFrameB] = pivot.frames.map(|frame| b3Transform {
            p: vector(frame.translation.into()),
            q: rotation((frame.rotation * z_to_x).normalize().to_array()),
        });
        base.collideConnected = pivot.collides;
    };
    // SAFETY: each definition starts from Box3D's default.
    unsafe {
        if pivot.is_hinge {
            let mut definition = b3DefaultRevoluteJointDef();
            place(&mut definition.base);
            definition.enableLimit = pivot.limits.is_some();
            [definition.lowerAngle, definition.upperAngle] = pivot.limits.unwrap_or_default();
            b3CreateRevoluteJoint(world, &definition);
        } else {
            let mut definition = b3DefaultSphericalJointDef();
            place(&mut definition.base);
            definition.enableTwistLimit = pivot.limits.is_some();
            [definition.lowerTwistAngle, definition.upperTwistAngle] = pivot.limits.unwrap_or_default();
            definition.enableConeLimit = pivot.swing.is_some();
            definition.coneAngle = pivot.swing.unwrap_or_default();
            b3CreateSphericalJoint(world, &definition);
        }
    }
}

impl Engine for World {
    fn motion(&self, body: usize) -> Motion {
        let id = self.bodies[body];
        let array = |b3Vec3 { x, y, z }| [x, y, z];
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
        let (sensors, contacts) = unsafe {
            b3World_Step(self.world, self.time_step, self.substeps);
            (b3World_GetSensorEvents(self.world), b3World_GetContactEvents(self.world))
        };
        [sensors.beginCount / 2 + contacts.beginCount, sensors.endCount / 2 + contacts.endCount]
            .map(|count| count as u64)
    }

    fn cast(&self, ray: &Ray) -> Option<f32> {
        let translation = vector(ray.direction.map(|component| component * Ray::LENGTH));
        // SAFETY: the world is live.
        let hit = unsafe {
            b3World_CastRayClosest(self.world, vector(ray.origin), translation, b3DefaultQueryFilter())
        };
        hit.hit.then_some(hit.fraction * Ray::LENGTH)
    }
}

impl Drop for World {
    fn drop(&mut self) {
        // SAFETY: the world is live, and is not used again.
        unsafe { b3DestroyWorld(self.world) }
    }
}
