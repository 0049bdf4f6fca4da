//! The text on the screen, as JSON. A canvas has no elements, so this is how tests find controls and read counters.

use eframe::egui::{FullOutput, Pos2, Shape};
use serde_json::{Value, json};

/// An array with the text of each visible label, and the x and y of its middle in points.
pub fn of(output: &FullOutput) -> String {
    let labels = output.shapes.iter().filter_map(|clipped| {
        let Shape::Text(text) = &clipped.shape else { return None };
        let middle: Pos2 = text.visual_bounding_rect().center();
        clipped.clip_rect.contains(middle).then(|| json!([text.galley.text(), middle.x, middle.y]))
    });
    labels.collect::<Value>().to_string()
}
