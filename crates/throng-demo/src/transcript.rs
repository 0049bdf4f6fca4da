//! The text on the screen, as JSON. A canvas has no elements, so this is how tests find controls and read counters.

use eframe::egui::{FullOutput, Shape};
use serde_json::{Value, json};

/// An array with the text of each visible label, the x and y of its middle in points, and whether all of it shows.
pub fn of(output: &FullOutput) -> String {
    let labels = output.shapes.iter().filter_map(|clipped| {
        let Shape::Text(text) = &clipped.shape else { return None };
        let rect = text.visual_bounding_rect();
        let middle = rect.center();
        let is_whole = clipped.clip_rect.contains_rect(rect);
        clipped.clip_rect.contains(middle).then(|| json!([text.galley.text(), middle.x, middle.y, is_whole]))
    });
    labels.collect::<Value>().to_string()
}
