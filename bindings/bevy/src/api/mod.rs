//! The components, resources and systems. `d2` and `d3` each compile this folder for their own dimension.

mod body;
mod character;
#[cfg(feature = "mesh")]
mod constructor;
#[cfg(feature = "debug-plugin")]
mod debug;
mod events;
mod forces;
mod handles;
mod joint;
mod joint_settings;
mod material;
#[cfg(feature = "mesh")]
mod particle_mesh;
mod plugin;
mod spatial_query;
mod stretch;
mod sync;
mod time;
mod world;

#[cfg(feature = "debug-plugin")]
pub(super) use self::debug::DebugGizmos;
#[cfg(feature = "debug-plugin")]
pub use self::debug::{PhysicsDebugPlugin, PhysicsGizmos};
#[cfg(feature = "mesh")]
pub(super) use self::particle_mesh::ParticleFigure;
pub(super) use self::stretch::Stretch;
pub use self::{
    body::{
        AngularDamping, AngularVelocity, Bullet, GravityScale, LinearDamping, LinearVelocity, LockedAxes,
        Mass, NoTransformEasing, RigidBody, RigidBodyDisabled, SleepingDisabled,
    },
    character::{Character, CharacterContacts, Touch},
    events::{
        CollidingEntities, CollisionEnd, CollisionStart, Impact, JointBroken, ParticleEnter, ParticleExit,
    },
    forces::{ConstantForce, ConstantLocalForce, ConstantLocalTorque, ConstantTorque, Forces},
    handles::{BodyHandle, ColliderHandle, JointHandle},
    joint::{Joint, JointAnchors, JointDisabled, JointKind},
    joint_settings::{Freedom, JointAxis, Motor, Spring},
    material::{
        CoefficientCombine, ColliderDensity, ColliderDisabled, CollisionLayers, Friction, OneWay,
        Restitution, RollingResistance, Sensor, SurfaceVelocity, Swept,
    },
    plugin::{PhysicsPlugins, PhysicsSystems},
    spatial_query::{HitData, SpatialQuery, SpatialQueryFilter},
    sync::{step_physics, sync_physics},
    time::{Physics, PhysicsTime},
    world::{Gravity, PhysicsWorld},
};
#[cfg(feature = "mesh")]
pub use self::{
    constructor::{ColliderConstructor, ColliderConstructorHierarchy, CollidersReady},
    particle_mesh::ParticleMesh,
};
#[cfg(feature = "mesh")]
use super::mesh;
#[cfg(feature = "mesh")]
pub use super::mesh::FromMesh;
use super::{Collider, engine, space};

/// Why a component is of no use.
pub(super) type Refusal = Box<dyn std::error::Error>;
