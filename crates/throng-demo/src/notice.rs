//! A message box that tells the user what went wrong, without stopping the scene.

use eframe::egui::{self, Align2, Color32, Rect, RichText};

/// Longer messages are cut off, since an error can quote any amount of a file.
const MAX_CHARACTERS: usize = 600;

/// The width and height that a notice needs, in points.
const MIN_SIZE: f32 = 280.0;

#[derive(Default)]
pub struct Notice(Option<String>);

impl Notice {
    /// Returns the value of `outcome`. If it is an error, shows the error in place of any earlier notice.
    pub fn check<T>(&mut self, outcome: anyhow::Result<T>) -> Option<T> {
        outcome.map_err(|error| self.set(&format!("{error:#}"))).ok()
    }

    pub fn set(&mut self, text: &str) {
        self.0 = Some(match text.char_indices().nth(MAX_CHARACTERS) {
            Some((end, _)) => format!("{}…", &text[..end]),
            None => text.to_owned(),
        });
    }

    pub fn clear(&mut self) {
        self.0 = None;
    }

    pub fn show(&mut self, context: &egui::Context, over: Rect) {
        let Some(text) = &self.0 else { return };
        // On a small screen, an open panel may leave too little of the view, so use the whole screen.
        let over = if over.size().min_elem() < MIN_SIZE { context.content_rect() } else { over };
        let area = egui::Area::new(egui::Id::unique("notice")).pivot(Align2::CENTER_TOP).constrain_to(over);
        let frame = egui::Frame::new().fill(Color32::from_rgb(96, 30, 36)).inner_margin(12).corner_radius(6);
        let shown = area.fixed_pos(over.center_top() + egui::vec2(0.0, 60.0)).show(context, |ui| {
            let contents = frame.show(ui, |ui| {
                ui.set_width((over.width() - 60.0).clamp(100.0, 520.0));
                ui.label(RichText::new(text).color(Color32::WHITE));
                ui.button("Dismiss").clicked()
            });
            contents.inner
        });
        if shown.inner {
            self.clear();
        }
    }
}
