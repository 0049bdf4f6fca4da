//! The text on the screen, as JSON. A canvas has no elements, so this is how tests find controls and read
//! counters. They ask for it with `THRONG_TRANSCRIPT` in the environment, or `transcript` in the URL.

use eframe::egui::{FullOutput, Shape};
use serde_json::{Value, json};

/// Returns a JSON array with an entry for each visible label: its text, the x and y of its centre in points,
/// and whether all of it is visible.
pub fn to_json(output: &FullOutput) -> String {
    let labels = output.shapes.iter().filter_map(|clipped| {
        let Shape::Text(text) = &clipped.shape else { return None };
        let rect = text.visual_bounding_rect();
        let center = rect.center();
        let is_whole = clipped.clip_rect.contains_rect(rect);
        clipped.clip_rect.contains(center).then(|| json!([text.galley.text(), center.x, center.y, is_whole]))
    });
    labels.collect::<Value>().to_string()
}
