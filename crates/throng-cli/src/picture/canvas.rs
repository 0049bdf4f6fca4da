//! Painting figures.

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

use super::figure::{Figure, Fill, LIGHT, Outline};

/// As a share of the longer side.
const MARGIN: f64 = 0.016;

/// Pixels that show a fixed part of the plane, with y pointing up.
pub struct Canvas {
    pixmap: Pixmap,
    /// The point at the top left corner.
    corner: DVec2,
    /// Pixels a metre.
    scale: f64,
}

impl Canvas {
    /// One that holds the x and y of `frame`, and has `size` pixels on its longer side.
    pub fn new(frame: Bounds, size: u16) -> Result<Self> {
        let frame: Bounds = frame.non_empty().unwrap_or(Bounds::point(Vec3::ZERO).grown(0.5));
        let [low, high]: [DVec2; 2] = [frame.min, frame.max].map(|corner| corner.truncate().as_dvec2());
        let span: f64 = Some((high - low).max_element()).filter(|&span| span > 0.0).unwrap_or(1.0);
        let scale: f64 = f64::from(size) * (1.0 - 2.0 * MARGIN) / span;
        let margin: f64 = MARGIN * f64::from(size) / scale;
        let [width, height]: [u32; 2] = ((high - low + 2.0 * margin) * scale).round().as_uvec2().into();
        let pixmap: Pixmap = Pixmap::new(width, height).context("the picture has no size")?;
        Ok(Self { pixmap, corner: DVec2::new(low.x - margin, high.y + margin), scale })
    }

    pub fn size(&self) -> [u32; 2] {
        [self.pixmap.width(), self.pixmap.height()]
    }

    /// Replaces what it showed.
    pub fn paint(&mut self, figures: &[Figure]) -> &Pixmap {
        self.pixmap.fill(shade(BACKGROUND, 1.0, 255));
        for Figure { outline, colour, fill, .. } in figures {
            let Some(path) = self.trace(outline) else { continue };
            let plain = |share: f32, alpha: u8| Shader::SolidColor(shade(*colour, share, alpha));
            // An edge would swamp a small figure.
            let is_small: bool = path.bounds().width() < 5.0 && path.bounds().height() < 5.0;
            let (inside, edge): (Option<Shader<'_>>, Option<Shader<'_>>) = match *fill {
                Fill::Empty => (None, Some(plain(1.0, 70))),
                Fill::Tinted | Fill::Flat(_) if is_small => (Some(plain(1.0, 255)), None),
                Fill::Tinted => (Some(plain(1.0, 100)), Some(plain(1.0, 255))),
                Fill::Flat(share) => (Some(plain(share, 255)), (share < 1.0).then(|| plain(1.0, 255))),
                Fill::Round => (sphere(&path, *colour), None),
            };
            if let Some(shader) = inside {
                let paint = Paint { shader, ..Paint::default() };
                self.pixmap.fill_path(&path, &paint, FillRule::Winding, Transform::identity(), None);
            }
            if let Some(shader) = edge {
                let paint = Paint { shader, ..Paint::default() };
                self.pixmap.stroke_path(&path, &paint, &Stroke::default(), Transform::identity(), None);
            }
        }
        &self.pixmap
    }

    fn trace(&self, outline: &Outline) -> Option<Path> {
        let pixel =
            |point: Vec2| ((point.as_dvec2() - self.corner) * DVec2::new(1.0, -1.0) * self.scale).as_vec2();
        match outline {
            Outline::Circle(center, radius) => {
                PathBuilder::from_circle(pixel(*center).x, pixel(*center).y, radius * self.scale as f32)
            }
            Outline::Polygon(vertices) => {
                let mut path = PathBuilder::new();
                for Vec2 { x, y } in vertices.iter().copied().map(pixel) {
                    if path.is_empty() { path.move_to(x, y) } else { path.line_to(x, y) }
                }
                path.close();
                path.finish()
            }
        }
    }
}

/// Brightest where the circle `path` faces the light.
fn sphere(path: &Path, colour: Colour) -> Option<Shader<'static>> {
    let (bounds, radius) = (path.bounds(), path.bounds().width() / 2.0);
    let spot = Point::from_xy(
        bounds.left() + radius * (1.0 + 0.6 * LIGHT.x),
        bounds.top() + radius * (1.0 - 0.6 * LIGHT.y),
    );
    let stops = [(0.0, 1.0), (0.3, 0.92), (1.0, 0.3)]
        .map(|(at, share)| GradientStop::new(at, shade(colour, share, 255)));
    RadialGradient::new(spot, 0.0, spot, 1.55 * radius, stops.into(), SpreadMode::Pad, Transform::identity())
}

fn shade(colour: Colour, share: f32, alpha: u8) -> Color {
    let [red, green, blue]: Colour = colour.map(|part| (f32::from(part) * share) as u8);
    Color::from_rgba8(red, green, blue, alpha)
}
