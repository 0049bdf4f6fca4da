//! The panel that lists the scenes.

use eframe::egui::{Align, Layout, ScrollArea, Ui};
use throng_scenes::BUILT_IN;

use super::{Command, style};
use crate::{platform, source::Source};

pub fn show(ui: &mut Ui, source: &Source) -> Option<Command> {
    let mut command = None;
    style::section(ui, "YOUR OWN SCENE");
    if ui.button("Open a scene file…").clicked() {
        command = Some(Command::OpenFile);
    }
    if !platform::is_touch_device() {
        style::help_text(ui, "You can also drop one here.");
    }
    // Only the list scrolls, so that the button is always visible.
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| command = list(ui, source).or(command));
    command
}

fn list(ui: &mut Ui, source: &Source) -> Option<Command> {
    let mut command = None;
    ui.with_layout(Layout::top_down_justified(Align::LEFT), |ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        for (title, is_3d) in [("2D SCENES", false), ("3D SCENES", true)] {
            style::section(ui, title);
            for scene in BUILT_IN.iter().filter(|scene| scene.is_3d() == is_3d) {
                let is_running = matches!(source, Source::BuiltIn(choice) if choice.scene == scene);
                if ui.selectable_label(is_running, scene.name).on_hover_text(scene.about).clicked() {
                    command = Some(Command::Pick(scene));
                }
            }
        }
    });
    command
}
