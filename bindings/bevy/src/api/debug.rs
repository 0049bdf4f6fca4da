//! Drawing what the engine sees, with gizmos.

use bevy_app::prelude::*;
use bevy_color::{Color, palettes::css};
use bevy_ecs::prelude::*;
use bevy_gizmos::prelude::*;
use bevy_reflect::prelude::*;
use throng::BodyKind;

use super::{
    PhysicsSystems, PhysicsWorld,
    engine::{Stroke, Subject},
    space,
};

pub type DebugGizmos<'w, 's> = Gizmos<'w, 's, PhysicsGizmos>;

/// Outlines the colliders, joints and particles as the engine has them, at the poses of the last step. Add it
/// after Bevy's `DefaultPlugins`.
#[derive(Clone, Copy, Debug, Default)]
pub struct PhysicsDebugPlugin;

/// What the [`PhysicsDebugPlugin`] draws. Change it, or switch it all off, in the `GizmoConfigStore`.
#[derive(Clone, Copy, Debug, GizmoConfigGroup, PartialEq, Eq, Reflect)]
#[reflect(Clone, Debug, Default, PartialEq)]
pub struct PhysicsGizmos {
    /// The colliders: orange if dynamic, green for characters, blue if kinematic, white if static, grey if
    /// asleep and yellow for sensors. On by default.
    pub colliders: bool,
    /// The joints' anchors. On by default.
    pub joints: bool,
    /// The particles. On by default.
    pub particles: bool,
    /// The normals of the contacts.
    pub contacts: bool,
    /// The colliders' bounding boxes.
    pub bounds: bool,
}

impl Default for PhysicsGizmos {
    fn default() -> Self {
        Self { colliders: true, joints: true, particles: true, contacts: false, bounds: false }
    }
}

impl Plugin for PhysicsDebugPlugin {
    fn build(&self, app: &mut App) {
        app.init_gizmo_group::<PhysicsGizmos>().add_systems(PostUpdate, draw.after(PhysicsSystems::Sync));
    }
}

fn draw(physics: Res<PhysicsWorld>, mut gizmos: DebugGizmos) {
    if !gizmos.config.enabled {
        return;
    }
    let wanted = *gizmos.config_ext;
    let mut draw = |stroke: Stroke| space::draw(stroke.figure, color(stroke.subject), &mut gizmos);
    if wanted.colliders {
        physics.draw_colliders(&mut draw);
    }
    if wanted.joints {
        physics.draw_joints(&mut draw);
    }
    if wanted.particles {
        physics.draw_particles(&mut draw);
    }
    if wanted.contacts {
        physics.draw_contacts(&mut draw);
    }
    if wanted.bounds {
        physics.draw_bounds(&mut draw);
    }
}

fn color(subject: Subject) -> Color {
    Color::from(match subject {
        Subject::Solid(BodyKind::Dynamic) | Subject::Particle => css::ORANGE,
        Subject::Solid(BodyKind::Character) => css::LIME,
        Subject::Solid(BodyKind::Kinematic) | Subject::Water => css::DEEP_SKY_BLUE,
        Subject::Sleeping | Subject::Bounds => css::GRAY,
        Subject::Trigger => css::YELLOW,
        Subject::Contact => css::RED,
        Subject::Joint => css::VIOLET,
        _ => css::WHITE,
    })
}
