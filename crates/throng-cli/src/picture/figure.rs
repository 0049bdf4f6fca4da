//! A scene as flat shapes. A 3D one is seen without perspective, from in front, above and to the right.

use std::{array, f32::consts::PI};

use glam::{Quat, Vec2, Vec3};
use throng::Error;
use throng_scenes::{
    Appearance, Bounds, ColliderView, ShapeView, Simulation, is_backdrop,
    palette::{ASLEEP, Colour},
};

/// How far the eye is raised, and turned about y, in radians.
const PITCH: f32 = 0.4;
const YAW: f32 = 0.45;

/// Towards the light, as the eye sees it: z points at the eye.
pub const LIGHT: Vec3 = Vec3::new(-0.36, 0.8, 0.48);

/// A particle, a collider or one face of it, in the plane of a picture.
pub struct Figure {
    pub outline: Outline,
    pub colour: Colour,
    pub fill: Fill,
    /// The greater is drawn later.
    depth: f32,
}

pub enum Outline {
    /// A centre and a radius.
    Circle(Vec2, f32),
    Polygon(Vec<Vec2>),
}

/// What is inside an outline.
#[derive(Clone, Copy)]
pub enum Fill {
    /// Nothing, and the outline is faint.
    Empty,
    /// A colour that lets what is behind it through.
    Tinted,
    /// A colour that does not, with this share of its full brightness.
    Flat(f32),
    /// The shading of a sphere.
    Round,
}

impl Figure {
    pub fn bounds(&self) -> Bounds {
        let point = |point: &Vec2| Bounds::point(point.extend(0.0));
        match &self.outline {
            Outline::Circle(center, radius) => point(center).grown(*radius),
            Outline::Polygon(vertices) => vertices.iter().map(point).fold(Bounds::EMPTY, Bounds::union),
        }
    }
}

/// From the world's frame to the picture's.
pub fn view(simulation: &dyn Simulation) -> Quat {
    match simulation.dimensions() {
        2 => Quat::IDENTITY,
        _ => Quat::from_rotation_x(PITCH) * Quat::from_rotation_y(-YAW),
    }
}

/// The scene's figures, from back to front.
pub fn all(simulation: &dyn Simulation) -> Result<Vec<Figure>, Error> {
    let (view, is_flat): (Quat, bool) = (view(simulation), simulation.dimensions() == 2);
    let (focus, mut figures): (Vec3, Vec<Figure>) = (view * simulation.view_bounds().center(), Vec::new());
    simulation.for_each_collider_view(&mut |collider| {
        let seen = ColliderView {
            position: view * collider.position,
            rotation: view * collider.rotation,
            ..*collider
        };
        match collider.shape {
            ShapeView::Cuboid { half_extents } if !is_flat => {
                figures.extend(faces(&seen, half_extents, focus))
            }
            _ => figures.push(silhouette(&seen, is_flat)),
        }
    })?;
    simulation.for_each_particle_view(&mut |particle| {
        let center: Vec3 = view * particle.position;
        figures.push(Figure {
            outline: Outline::Circle(center.truncate(), particle.radius),
            colour: particle.colour(),
            fill: if is_flat { Fill::Flat(1.0) } else { Fill::Round },
            depth: center.z,
        });
    });
    figures.sort_by(|a, b| a.depth.total_cmp(&b.depth));
    Ok(figures)
}

fn silhouette(collider: &ColliderView<'_>, is_flat: bool) -> Figure {
    let flat = |[x, y]: [f32; 2]| -> Vec2 { collider.to_world(Vec3::new(x, y, 0.0)).truncate() };
    let outline: Outline = match collider.shape {
        ShapeView::Ball { radius } => Outline::Circle(collider.position.truncate(), radius),
        ShapeView::Cuboid { half_extents: Vec3 { x, y, .. } } => {
            Outline::Polygon([[-x, -y], [x, -y], [x, y], [-x, y]].map(flat).into())
        }
        ShapeView::Capsule { a, b, radius } => {
            stadium([a, b].map(|end| collider.to_world(end).truncate()), radius)
        }
        ShapeView::Polygon(vertices) => Outline::Polygon(vertices.iter().copied().map(flat).collect()),
    };
    let fill: Fill = match collider.appearance {
        Appearance::Trigger { .. } if is_flat || collider.is_translucent => Fill::Tinted,
        Appearance::Obstacle if is_flat => Fill::Tinted,
        _ if !is_flat && matches!(outline, Outline::Circle(..)) => Fill::Round,
        _ => Fill::Flat(0.78),
    };
    Figure {
        outline,
        colour: colour(collider),
        fill,
        depth: if is_flat { 0.0 } else { collider.bounds().center().z },
    }
}

/// Those that the eye sees. They share their body's depth, so that no neighbour comes between them, and walls
/// go behind everything.
fn faces(collider: &ColliderView<'_>, half_extents: Vec3, focus: Vec3) -> impl Iterator<Item = Figure> {
    let face = move |(axis, side): (usize, f32)| -> Option<Figure> {
        let point = |[u, v]: [f32; 2]| -> Vec3 {
            collider.to_world(
                Vec3::from(array::from_fn(|index| [side, u, v][(index + 3 - axis) % 3])) * half_extents,
            )
        };
        let normal: Vec3 = collider.rotation * Vec3::AXES[axis] * side;
        let (depth, fill): (f32, Fill) = match collider {
            ColliderView { is_wall: true, .. } if is_backdrop(point([0.0; 2]), normal, focus) => {
                (f32::MIN, Fill::Tinted)
            }
            ColliderView { is_wall: true, .. } => (f32::MIN, Fill::Empty),
            ColliderView { is_translucent: true, .. } => (collider.position.z, Fill::Tinted),
            _ => (collider.position.z, Fill::Flat(0.56 + 0.4 * normal.dot(LIGHT))),
        };
        let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(point).map(Vec3::truncate);
        (normal.z > 0.0).then(|| Figure {
            outline: Outline::Polygon(corners.into()),
            colour: colour(collider),
            fill,
            depth,
        })
    };
    (0..3).flat_map(|axis| [(axis, -1.0), (axis, 1.0)]).filter_map(face)
}

fn colour(collider: &ColliderView<'_>) -> Colour {
    if collider.is_asleep && !matches!(collider.appearance, Appearance::Trigger { .. }) {
        ASLEEP
    } else {
        collider.colour()
    }
}

/// A capsule's outline.
fn stadium([a, b]: [Vec2; 2], radius: f32) -> Outline {
    let across: Vec2 = -(b - a).normalize_or(Vec2::X).perp() * radius;
    let cap = |end: Vec2, start: Vec2| {
        (0..=12_u8).map(move |step| end + Vec2::from_angle(f32::from(step) * PI / 12.0).rotate(start))
    };
    Outline::Polygon(cap(b, across).chain(cap(a, -across)).collect())
}
