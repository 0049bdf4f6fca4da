//! Rasterises drawing primitives.

use anyhow::{Context, Result};
use glam::{DVec2, Vec2, Vec3};
use throng_scenes::{
    Bounds,
    palette::{BACKGROUND, Colour},
};
use tiny_skia::{
    Color, FillRule, GradientStop, Paint, Path, PathBuilder, Pixmap, Point, RadialGradient, Shader,
    SpreadMode, Stroke, Transform,
};

use super::primitive::{Fill, LIGHT, Outline, Primitive};

/// The margin around a picture, as a fraction of its longer side.
const MARGIN: f64 = 0.016;

/// A wire is this fraction of its length wide, so that small joints do not hide their bodies, but at most
/// this many pixels.
const WIRE_ASPECT: f32 = 0.15;
const MAX_WIRE_WIDTH: f32 = 1.5;

/// An image of a fixed part of the plane.
pub struct Canvas {
    pixmap: Pixmap,
    /// The point at the top left corner.
    corner: DVec2,
    /// The scale along each axis, in pixels per metre. Rows of pixels count downwards.
    scale: DVec2,
}

impl Canvas {
    /// Makes a canvas that shows the x and y ranges of `frame`, and has `size` pixels on its longer side.
    /// Its y points up unless it `is_flipped`.
    pub fn new(frame: Bounds, size: u16, is_flipped: bool) -> Result<Self> {
        let frame = frame.non_empty().unwrap_or(Bounds::point(Vec3::ZERO).grown(0.5));
        let [low, high] = [frame.min, frame.max].map(|corner| corner.truncate().as_dvec2());
        let span = Some((high - low).max_element()).filter(|&span| span > 0.0).unwrap_or(1.0);
        let scale = f64::from(size) * (1.0 - 2.0 * MARGIN) / span;
        let margin = MARGIN * f64::from(size) / scale;
        let [width, height]: [u32; 2] =
            ((high - low + 2.0 * margin) * scale).round().max(DVec2::ONE).as_uvec2().into();
        let pixmap = Pixmap::new(width, height).context("the picture has no size")?;
        let (top, downward) = if is_flipped { (low.y - margin, scale) } else { (high.y + margin, -scale) };
        Ok(Self { pixmap, corner: DVec2::new(low.x - margin, top), scale: DVec2::new(scale, downward) })
    }

    pub fn size(&self) -> [u32; 2] {
        [self.pixmap.width(), self.pixmap.height()]
    }

    /// Clears the canvas, and draws `primitives` in order.
    pub fn paint(&mut self, primitives: &[Primitive]) -> &Pixmap {
        self.pixmap.fill(shade(BACKGROUND, 1.0, 255));
        for Primitive { outline, colour, fill, .. } in primitives {
            let Some(path) = self.pixel_path(outline) else { continue };
            let solid = |brightness: f32, alpha: u8| Shader::SolidColor(shade(*colour, brightness, alpha));
            // An outline would hide the inside of a small shape.
            let is_small = path.bounds().width() < 5.0 && path.bounds().height() < 5.0;
            let mut stroke = Stroke::default();
            let (inside, edge) = match *fill {
                Fill::Empty => (None, Some(solid(1.0, 70))),
                Fill::Translucent | Fill::Flat(_) if is_small => (Some(solid(1.0, 255)), None),
                Fill::Translucent => (Some(solid(1.0, 100)), Some(solid(1.0, 255))),
                Fill::Flat(brightness) => {
                    (Some(solid(brightness, 255)), (brightness < 1.0).then(|| solid(1.0, 255)))
                }
                Fill::Facet(brightness) => (Some(solid(brightness, 255)), Some(solid(brightness, 255))),
                Fill::Sphere => (sphere_shader(&path, *colour), None),
                Fill::Wire => {
                    let length = Vec2::new(path.bounds().width(), path.bounds().height()).length();
                    // A width of zero would mean one pixel.
                    stroke.width = (WIRE_ASPECT * length).clamp(0.01, MAX_WIRE_WIDTH);
                    (None, Some(solid(1.0, 255)))
                }
            };
            if let Some(shader) = inside {
                let paint = Paint { shader, ..Paint::default() };
                self.pixmap.fill_path(&path, &paint, FillRule::Winding, Transform::identity(), None);
            }
            if let Some(shader) = edge {
                let paint = Paint { shader, ..Paint::default() };
                self.pixmap.stroke_path(&path, &paint, &stroke, Transform::identity(), None);
            }
        }
        &self.pixmap
    }

    /// Converts an outline to a path in pixels.
    fn pixel_path(&self, outline: &Outline) -> Option<Path> {
        let pixel = |point: Vec2| ((point.as_dvec2() - self.corner) * self.scale).as_vec2();
        match outline {
            Outline::Circle(center, radius) => {
                PathBuilder::from_circle(pixel(*center).x, pixel(*center).y, radius * self.scale.x as f32)
            }
            Outline::Polygon(vertices) => {
                let mut path = PathBuilder::new();
                for Vec2 { x, y } in vertices.iter().copied().map(pixel) {
                    if path.is_empty() { path.move_to(x, y) } else { path.line_to(x, y) }
                }
                path.close();
                path.finish()
            }
            Outline::Line(ends) => {
                let [from, to] = ends.map(pixel);
                let mut path = PathBuilder::new();
                path.move_to(from.x, from.y);
                path.line_to(to.x, to.y);
                path.finish()
            }
        }
    }
}

/// Returns a gradient that shades the circle `path` as a sphere, brightest where it faces the light.
fn sphere_shader(path: &Path, colour: Colour) -> Option<Shader<'static>> {
    let bounds = path.bounds();
    let radius = path.bounds().width() / 2.0;
    let highlight = Point::from_xy(
        bounds.left() + radius * (1.0 + 0.6 * LIGHT.x),
        bounds.top() + radius * (1.0 - 0.6 * LIGHT.y),
    );
    let stops = [(0.0, 1.0), (0.3, 0.92), (1.0, 0.3)]
        .map(|(offset, brightness)| GradientStop::new(offset, shade(colour, brightness, 255)));
    RadialGradient::new(
        highlight,
        0.0,
        highlight,
        1.55 * radius,
        stops.into(),
        SpreadMode::Pad,
        Transform::identity(),
    )
}

fn shade(colour: Colour, brightness: f32, alpha: u8) -> Color {
    let [red, green, blue] = colour.map(|channel| (f32::from(channel) * brightness) as u8);
    Color::from_rgba8(red, green, blue, alpha)
}
