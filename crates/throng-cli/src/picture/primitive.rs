//! Turns a scene into flat drawing primitives. A 3D scene is projected orthographically, as seen from in
//! front, above and to the right.

use std::{array, f32::consts::PI};

use glam::{Quat, Vec2, Vec3};
use throng::Error;
use throng_scenes::{
    Appearance, Bounds, ColliderView, ShapeView, Simulation, is_backdrop,
    palette::{ASLEEP, Colour, JOINT},
};

/// The camera's elevation, and its rotation about y, in radians.
const PITCH: f32 = 0.4;
const YAW: f32 = 0.45;

/// The direction towards the light in view space, where z points at the camera.
pub const LIGHT: Vec3 = Vec3::new(-0.36, 0.8, 0.48);

/// A particle, a collider, one face of it or a line of a joint, in the plane of a picture.
pub struct Primitive {
    pub outline: Outline,
    pub colour: Colour,
    pub fill: Fill,
    /// The z coordinate in view space. A primitive with a greater one is nearer, and is drawn later.
    depth: f32,
}

pub enum Outline {
    /// A centre and a radius.
    Circle(Vec2, f32),
    Polygon(Vec<Vec2>),
    Line([Vec2; 2]),
}

/// What is inside an outline.
#[derive(Clone, Copy)]
pub enum Fill {
    /// No fill, and a faint outline.
    Empty,
    /// A translucent colour.
    Translucent,
    /// An opaque colour, at this fraction of its full brightness.
    Flat(f32),
    /// The same without an outline, and without a seam between neighbours.
    Facet(f32),
    /// The shading of a sphere.
    Sphere,
    /// No fill, and a line that is thin if it is short.
    Wire,
}

impl Primitive {
    pub fn bounds(&self) -> Bounds {
        let point = |point: &Vec2| Bounds::point(point.extend(0.0));
        match &self.outline {
            Outline::Circle(center, radius) => point(center).grown(*radius),
            Outline::Polygon(vertices) => vertices.iter().map(point).fold(Bounds::EMPTY, Bounds::union),
            Outline::Line([from, to]) => point(from).union(point(to)),
        }
    }
}

/// Returns the rotation from world space to view space.
pub fn view(simulation: &dyn Simulation) -> Quat {
    match simulation.dimensions() {
        2 => Quat::IDENTITY,
        _ => Quat::from_rotation_x(PITCH) * Quat::from_rotation_y(-YAW),
    }
}

/// Returns the scene's primitives, from back to front.
pub fn of_scene(simulation: &dyn Simulation) -> Result<Vec<Primitive>, Error> {
    let view = view(simulation);
    let is_2d = simulation.dimensions() == 2;
    let focus = view * simulation.view_bounds().center();
    let [mut primitives, mut levels]: [Vec<Primitive>; 2] = Default::default();
    simulation.for_each_collider_view(&mut |collider| {
        let in_view = ColliderView {
            position: view * collider.position,
            rotation: view * collider.rotation,
            ..*collider
        };
        // A large triangle has no one depth, so levels of them go behind everything.
        let is_level = matches!(collider.shape, ShapeView::Parts(parts) if parts.is_level());
        let mut add = |primitive: Primitive| match &primitive.outline {
            Outline::Polygon(corners) if is_level && corners.len() == 3 => levels.push(primitive),
            _ => primitives.push(primitive),
        };
        trace(&in_view, is_2d, focus, &mut add);
    })?;
    simulation.for_each_particle_view(&mut |particle| {
        let center = view * particle.position;
        primitives.push(Primitive {
            outline: Outline::Circle(center.truncate(), particle.drawn_radius()),
            colour: particle.colour(),
            fill: if is_2d { Fill::Flat(1.0) } else { Fill::Sphere },
            depth: center.z,
        });
    });
    // Joints lie inside solids, so they go in front of everything.
    simulation.for_each_joint_line(&mut |line| {
        let outline = Outline::Line(line.ends.map(|end| (view * end).truncate()));
        primitives.push(Primitive { outline, colour: JOINT, fill: Fill::Wire, depth: f32::MAX });
    });
    for list in [&mut levels, &mut primitives] {
        list.sort_by(|a, b| a.depth.total_cmp(&b.depth));
    }
    levels.append(&mut primitives);
    Ok(levels)
}

/// Adds the primitives of a collider that is in view space.
fn trace(collider: &ColliderView<'_>, is_2d: bool, focus: Vec3, add: &mut dyn FnMut(Primitive)) {
    match collider.shape {
        ShapeView::Cuboid { half_extents } if !is_2d => faces(collider, half_extents, focus).for_each(add),
        ShapeView::Parts(parts) => parts.for_each_part(&mut |part| match collider.of_part(part) {
            Ok(part) => trace(&part, is_2d, focus, add),
            Err(corners) => triangle(collider, corners, parts.is_level()).into_iter().for_each(&mut *add),
        }),
        _ => add(silhouette(collider, is_2d)),
    }
}

/// A triangle, unless it is at the back of a convex shape. Those of one such shape share its depth.
fn triangle(collider: &ColliderView<'_>, [a, b, c]: [Vec3; 3], is_level: bool) -> Option<Primitive> {
    let normal = (b - a).cross(c - a).try_normalize().filter(|normal| is_level || normal.z > 0.0)?;
    let brightness = 0.56 + 0.4 * normal.dot(LIGHT) * normal.z.signum();
    Some(Primitive {
        outline: Outline::Polygon([a, b, c].map(Vec3::truncate).into()),
        colour: colour(collider),
        fill: if collider.is_translucent { Fill::Translucent } else { Fill::Facet(brightness) },
        depth: if is_level { (a.z + b.z + c.z) / 3.0 } else { collider.position.z },
    })
}

fn silhouette(collider: &ColliderView<'_>, is_2d: bool) -> Primitive {
    let flat = |[x, y]: [f32; 2]| collider.to_world(Vec3::new(x, y, 0.0)).truncate();
    let outline = match collider.shape {
        ShapeView::Ball { radius } => Outline::Circle(collider.position.truncate(), radius),
        ShapeView::Cuboid { half_extents: Vec3 { x, y, .. } } => {
            Outline::Polygon([[-x, -y], [x, -y], [x, y], [-x, y]].map(flat).into())
        }
        ShapeView::Capsule { a, b, radius } => {
            capsule_outline([a, b].map(|end| collider.to_world(end).truncate()), radius)
        }
        ShapeView::Polygon(vertices) => Outline::Polygon(vertices.iter().copied().map(flat).collect()),
        ShapeView::Parts(_) => unreachable!("it is drawn part by part"),
    };
    let fill = match collider.appearance {
        Appearance::Trigger { .. } if is_2d || collider.is_translucent => Fill::Translucent,
        Appearance::Obstacle if is_2d => Fill::Translucent,
        _ if !is_2d && matches!(outline, Outline::Circle(..)) => Fill::Sphere,
        _ => Fill::Flat(0.78),
    };
    Primitive {
        outline,
        colour: colour(collider),
        fill,
        depth: if is_2d { 0.0 } else { collider.bounds().center().z },
    }
}

/// Returns the faces of a cuboid that face the camera. They share the cuboid's depth, so that no neighbour is
/// drawn between them. Walls go behind everything.
fn faces(collider: &ColliderView<'_>, half_extents: Vec3, focus: Vec3) -> impl Iterator<Item = Primitive> {
    let face = move |(axis, side): (usize, f32)| {
        let point = |[u, v]: [f32; 2]| {
            collider.to_world(
                Vec3::from(array::from_fn(|index| [side, u, v][(index + 3 - axis) % 3])) * half_extents,
            )
        };
        let normal = collider.rotation * Vec3::AXES[axis] * side;
        let (depth, fill) = match collider {
            ColliderView { is_wall: true, .. } if is_backdrop(point([0.0; 2]), normal, focus) => {
                (f32::MIN, Fill::Translucent)
            }
            ColliderView { is_wall: true, .. } => (f32::MIN, Fill::Empty),
            ColliderView { is_translucent: true, .. } => (collider.position.z, Fill::Translucent),
            _ => (collider.position.z, Fill::Flat(0.56 + 0.4 * normal.dot(LIGHT))),
        };
        let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(point).map(Vec3::truncate);
        (normal.z > 0.0).then(|| Primitive {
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
fn capsule_outline([a, b]: [Vec2; 2], radius: f32) -> Outline {
    let across = -(b - a).normalize_or(Vec2::X).perp() * radius;
    let cap = |end: Vec2, start: Vec2| {
        (0..=12_u8).map(move |step| end + Vec2::from_angle(f32::from(step) * PI / 12.0).rotate(start))
    };
    Outline::Polygon(cap(b, across).chain(cap(a, -across)).collect())
}
