//! All that snapshot bytes hold, as plain data. Nothing that can be derived is stored.
//!
//! Postcard writes no names, so the order of the fields and of the variants here *is* version 1 of the
//! format. Once that is released, a change needs a new version, and a conversion from these records. Things
//! are named by their slots.

use serde::{Deserialize, Serialize};

use super::{
    super::{Angular, Dim, N, Rotation, stored::StoredShape},
    compare::{Comparison, Record},
    table::Table,
};
use crate::{
    geometry::{Geometry, TileChanges},
    math::spatial::freedoms,
    state,
};

type Vector = [f32; N];

/// Declares records, which can be compared field by field.
macro_rules! records {
    ($($(#[$about:meta])* struct $name:ident { $($(#[$doc:meta])* $field:ident: $value:ty,)* })*) => {$(
        $(#[$about])*
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        pub(super) struct $name {
            $($(#[$doc])* pub $field: $value,)*
        }

        impl Record for $name {
            fn compare(&self, other: &Self, what: &str, comparison: &mut Comparison) {
                $(comparison.field(what, stringify!($field), [&self.$field, &other.$field]);)*
            }
        }
    )*};
}

/// Declares the stored twins of the engine's enums, so that those may change their order.
macro_rules! twins {
    ($($name:ident { $($variant:ident),* })*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
        pub(super) enum $name {
            $($variant,)*
        }

        impl From<state::$name> for $name {
            fn from(value: state::$name) -> Self {
                match value {
                    $(state::$name::$variant => Self::$variant,)*
                }
            }
        }

        impl From<$name> for state::$name {
            fn from(value: $name) -> Self {
                match value {
                    $($name::$variant => Self::$variant,)*
                }
            }
        }
    )*};
}

twins! {
    BodyKind { Static, Kinematic, Dynamic, Character }
    Combine { GeometricMean, Average, Max, Multiply, Min }
    JointKind { Fixed, Revolute, Prismatic, Distance, Wheel, Spherical, Target, General, Ignore }
    Falloff { InverseSquare, Fading }
    ContactStatus { Unpaired, Separated, Speculative, Touching, Interpenetrating }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Contents {
    pub settings: Settings,
    /// Those of the bodies, colliders, joints, particles and attractors.
    pub pools: [Pool; 5],
    pub tables: Tables,
    /// These two are in order of row.
    pub characters: Vec<Character>,
    pub particles: Vec<Particle>,
    pub attractors: Vec<Attractor>,
    pub targets: Vec<Target>,
    pub contacts: Vec<Contact>,
    /// Those of the colliders, and those of the particles.
    pub overlaps: [Overlaps; 2],
    pub sleep: Sleep,
    pub sleepers: Vec<Sleeper>,
    pub sleeping_contacts: Vec<SleepingContact>,
    pub samples: Vec<Sample>,
    pub events: Events,
    pub solver: Solver,
    pub kept_manifolds: Vec<KeptManifold>,
    pub user_data: Vec<u8>,
}

/// What a difference may take from its base.
#[derive(Serialize, Deserialize)]
pub(super) struct Tables {
    pub bodies: Table<Body>,
    pub colliders: Table<Collider>,
    pub joints: Table<Joint>,
}

/// Where a collider's shape comes from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum ShapeSource {
    Own(StoredShape),
    /// It is that of the collider in this slot, which is a lower one.
    Shared(u32),
    /// It is that of the base's collider in this slot.
    OfBase(u32),
    /// A tile map, as its changes from an empty one.
    Tiles {
        size: Vector,
        changes: TileChanges,
    },
    /// The same, from the map of the base's collider in the same slot.
    EditedTiles(TileChanges),
}

/// What a joint does along one axis.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Axis {
    Free,
    Locked,
    Detailed { limits: Option<[f32; 2]>, friction: f32, spring: Option<Spring>, motor: Option<Motor> },
}

records! {
    struct Settings {
        gravity: Vector,
        substeps: u32,
        length_unit: f32,
        sleep_allowed: bool,
        particle_substeps: Option<u32>,
        particle_friction: f32,
        particle_restitution: f32,
        particle_damping: f32,
        particle_impact_speed: Option<f32>,
        water_viscosity: f32,
        water_tension: f32,
        time_step: f32,
    }

    /// See [`state::Vacancies`].
    struct Pool {
        slot_count: u32,
        generations: Vec<[u32; 2]>,
        fresh: Vec<u64>,
        free: Vec<u32>,
        removed: Vec<Removed>,
        removed_earlier: Vec<Removed>,
    }

    /// What an event tells of something that is gone.
    struct Removed {
        slot: u32,
        user_data: u64,
        /// The body of a collider, and otherwise zero.
        body: u32,
    }

    struct Body {
        slot: u32,
        kind: BodyKind,
        position: Vector,
        rotation: Rotation,
        velocity: Vector,
        angular_velocity: Angular,
        /// The force and the torque that wait for the next step, if any.
        push: Option<(Vector, Angular)>,
        position_residual: Vector,
        damping: [f32; 2],
        gravity_scale: f32,
        mass: Option<f32>,
        rotation_locks: [bool; 3],
        enabled: bool,
        bullet: bool,
        can_sleep: bool,
        asleep: bool,
        sleep_time: f32,
        user_data: u64,
        first_collider: Option<u32>,
        row: u32,
        /// The centre of mass that it had, if its mass is yet to be worked out again.
        stale_center: Option<Vector>,
        is_in_heap: bool,
        steady_spin: Option<Angular>,
    }

    struct Collider {
        slot: u32,
        shape: ShapeSource,
        /// Its pose on its body, if that is not the body's own.
        offset: Option<(Vector, Rotation)>,
        layers: u32,
        mask: u32,
        trigger: bool,
        swept: bool,
        stops_at_solids: bool,
        enabled: bool,
        friction: f32,
        restitution: f32,
        density: Option<f32>,
        surface: Option<Surface>,
        user_data: u64,
        /// The next collider of its body, unless it is the last.
        next: Option<u32>,
        row: u32,
    }

    struct Surface {
        one_way: Option<Vector>,
        velocity: Vector,
        rolling_resistance: f32,
        friction_rule: Option<Combine>,
        restitution_rule: Option<Combine>,
    }

    /// A lock on a body's translation is a general joint without a body A.
    struct Joint {
        slot: u32,
        kind: JointKind,
        body_a: Option<u32>,
        body_b: u32,
        anchors: [Vector; 2],
        frames: [Rotation; 2],
        axes: [Axis; freedoms(N)],
        max_swing: Option<f32>,
        strength: [f32; 2],
        collides: bool,
        user_data: u64,
        angle: f32,
        force: Vector,
        torque: Angular,
        axis_forces: [f32; 6],
        swing_torque: f32,
        steady_spin: Angular,
        /// The next joint of each body.
        next: [Option<u32>; 2],
        row: u32,
    }

    struct Spring {
        frequency: f32,
        damping_ratio: f32,
        rest: Option<f32>,
    }

    struct Motor {
        speed: f32,
        position: Option<f32>,
        max_force: f32,
    }

    struct Character {
        body: u32,
        walk: Vector,
        max_slope: f32,
        step_height: Option<f32>,
        up: Option<Vector>,
        walked: Vector,
        bounce: f32,
        ground: Option<Touch>,
        wall: Option<Touch>,
        ceiling: Option<Touch>,
        load: Option<Touch>,
        is_placed: bool,
        drops: bool,
        is_squeezed: bool,
    }

    struct Touch {
        colliders: [u32; 2],
        part: u64,
        anchor: Vector,
        normal: Vector,
        velocity: Vector,
    }

    struct Particle {
        slot: u32,
        position: Vector,
        velocity: Vector,
        radius: f32,
        mass: f32,
        layers: u32,
        mask: u32,
        is_water: bool,
        user_data: u64,
        /// Its contact radius, while that is less than its full size.
        shrunk_radius: Option<f32>,
        crowding: f32,
        shear: Option<Vector>,
        squeeze: u8,
        /// See [`state::particles::SleepRecord`].
        sleep: u32,
    }

    struct Attractor {
        slot: u32,
        falloff: Falloff,
        position: Vector,
        strength: f32,
        radius: f32,
    }

    struct Target {
        body: u32,
        position: Vector,
        rotation: Rotation,
    }

    struct Contact {
        colliders: [u32; 2],
        ordinal: u8,
        status: ContactStatus,
        previous_status: ContactStatus,
        normal: Vector,
        /// This is there if the contact touches.
        load: Option<Load>,
        history: u8,
    }

    struct Load {
        part: u64,
        point: Vector,
        approach_speed: f32,
        impulse: f32,
        warm_start: <Dim as Geometry<N>>::Impulses,
        push_count: u8,
    }

    struct Overlaps {
        live: Vec<[u32; 2]>,
        dormant: Vec<[u32; 2]>,
        entered: Vec<[u32; 2]>,
        exited: Vec<[u32; 2]>,
        may_have_dormant: bool,
    }

    struct Sleep {
        since_search: f32,
        newly_asleep: Vec<u32>,
        /// The heads of the lists of sleeping contacts that are free, and that belong to bodies which have
        /// woken.
        first_free: u32,
        woken: Vec<u32>,
        /// The resting colliders whose overlaps have to be looked for again.
        dirty: Vec<u32>,
    }

    struct Sleeper {
        body: u32,
        next_in_island: u32,
        first_contact: u32,
    }

    struct SleepingContact {
        contact: Option<Contact>,
        next: u32,
    }

    struct Sample {
        body: u32,
        velocity: [f32; 6],
        acceleration: [f32; 6],
        is_erratic: bool,
    }

    /// The events that do not follow from the contacts and the overlaps. A handle is its slot and its
    /// generation.
    struct Events {
        has_collision_events: bool,
        collision_exits: Vec<Contact>,
        trigger_hits: Vec<Hit>,
        particle_hits: Vec<Hit>,
        particle_impacts: Vec<Impact>,
        broken_joints: Vec<BrokenJoint>,
        halted_bodies: Vec<[u32; 2]>,
    }

    /// The slots are the particle's and the collider's.
    struct Impact {
        hit: Hit,
        speed: f32,
    }

    struct Hit {
        slots: [u32; 2],
        time: f32,
        point: Vector,
        normal: Vector,
    }

    struct BrokenJoint {
        joint: [u32; 2],
        bodies: [[u32; 2]; 2],
        user_data: u64,
        force: f32,
        torque: f32,
    }

    struct Solver {
        substep: f32,
        mean_substep: f32,
        heap_steps_left: u8,
        steps_until_renewal: u8,
        active_particles: u32,
        particle_substeps: u32,
        particle_stiff_substep: f32,
        particle_sleeping_substep: f32,
        particle_wanted_substep: f32,
        particle_overlap: f32,
        particle_earlier_overlap: f32,
        particle_pushed_mass: f32,
        particle_closing_speed: f32,
        particle_peak_energy: f32,
        particle_mean_energy: f32,
        particle_jitter_count: u32,
        particle_stray_hits: u32,
        particle_overwrites: u32,
        has_newly_placed_particles: bool,
        has_growing_particles: bool,
    }

    struct KeptManifold {
        colliders: [u32; 2],
        ordinal: u8,
        normal: Vector,
        anchors: [Vector; 2],
    }
}
