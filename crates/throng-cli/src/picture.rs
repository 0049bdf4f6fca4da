//! Drawing a scene without a window.

use anyhow::{Context, Result};
use throng_scenes::{Figure, Fill, Mood, Outline};
use tiny_skia::{Color, FillRule, Paint, Path, PathBuilder, Pixmap, Stroke, Transform};

/// In pixels.
const LONG_SIDE: f64 = 1000.0;
const MARGIN: f64 = 16.0;

/// A picture that holds every figure, with y pointing up.
pub fn png(mut figures: Vec<Figure>) -> Result<Vec<u8>> {
    let ([left, right], [bottom, top]) = (extent(&figures, 0), extent(&figures, 1));
    let span: f64 = if right - left > top - bottom { right - left } else { top - bottom };
    let scale: f64 = (LONG_SIDE - 2.0 * MARGIN) / if span > 0.0 { span } else { 1.0 };
    let pixel = |[x, y]: [f32; 2]| -> [f32; 2] {
        [f64::from(x) - left, top - f64::from(y)].map(|along| (along * scale + MARGIN) as f32)
    };
    let [width, height] =
        [right - left, top - bottom].map(|length| (length * scale + 2.0 * MARGIN).round() as u32);
    let mut pixmap: Pixmap = Pixmap::new(width, height).context("the picture has no size")?;
    pixmap.fill(Color::from_rgba8(18, 20, 26, 255));

    figures.sort_by(|a, b| a.depth.total_cmp(&b.depth));
    for Figure { outline, mood, fill, .. } in &figures {
        let Some(path) = trace(outline, pixel, scale as f32) else { continue };
        let colour: [u8; 3] = match mood {
            Mood::Solid => [240, 196, 92],
            Mood::Asleep => [112, 136, 200],
            Mood::Struck(number) => {
                [8, 16, 24].map(|shift| (number.wrapping_mul(0x9E37_79B9) >> shift) as u8 / 3 * 2 + 85)
            }
            Mood::Particle => [88, 176, 240],
            Mood::Unyielding => [140, 146, 160],
            Mood::Idle => [232, 84, 80],
            Mood::Triggered => [84, 208, 132],
        };
        let (inside, edge): (Paint<'_>, Paint<'_>) = match *fill {
            Fill::Empty => (paint(colour, 0), paint(colour, 70)),
            Fill::Tinted => (paint(colour, 110), paint(colour, 255)),
            Fill::Lit(share) => {
                (paint(colour.map(|part| (f32::from(part) * share) as u8), 255), paint(colour, 255))
            }
        };
        pixmap.fill_path(&path, &inside, FillRule::Winding, Transform::identity(), None);
        pixmap.stroke_path(&path, &edge, &Stroke::default(), Transform::identity(), None);
    }
    Ok(pixmap.encode_png()?)
}

fn paint([red, green, blue]: [u8; 3], alpha: u8) -> Paint<'static> {
    let mut paint: Paint<'_> = Paint::default();
    paint.set_color_rgba8(red, green, blue, alpha);
    paint
}

fn trace(outline: &Outline, pixel: impl Fn([f32; 2]) -> [f32; 2], scale: f32) -> Option<Path> {
    match outline {
        Outline::Circle(center, radius) => {
            PathBuilder::from_circle(pixel(*center)[0], pixel(*center)[1], radius * scale)
        }
        Outline::Polygon(vertices) => {
            let mut path = PathBuilder::new();
            for [x, y] in vertices.iter().map(|&vertex| pixel(vertex)) {
                if path.is_empty() { path.move_to(x, y) } else { path.line_to(x, y) }
            }
            path.close();
            path.finish()
        }
    }
}

/// The least and greatest coordinate on one axis.
fn extent(figures: &[Figure], axis: usize) -> [f64; 2] {
    let coordinates = figures.iter().flat_map(|figure| -> Vec<f64> {
        match &figure.outline {
            Outline::Circle(center, radius) => {
                [-radius, *radius].map(|side| f64::from(center[axis]) + f64::from(side)).to_vec()
            }
            Outline::Polygon(vertices) => vertices.iter().map(|vertex| f64::from(vertex[axis])).collect(),
        }
    });
    [
        coordinates.clone().min_by(f64::total_cmp).unwrap_or(0.0),
        coordinates.max_by(f64::total_cmp).unwrap_or(1.0),
    ]
}
