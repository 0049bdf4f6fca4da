//! The panel that lists the scenes.

use eframe::egui::{Align, Button, Layout, ScrollArea, Ui};
use throng_scenes::{BUILT_IN, BuiltIn};

use super::{Command, style};
use crate::{platform, source::Source};

/// Lists one dimension at a time, as the scenes of either fill a screen.
#[derive(Debug, Default)]
pub struct SceneList {
    lists_3d: bool,
    /// The built-in scene that was running when the list was last drawn.
    running: Option<&'static BuiltIn>,
}

impl SceneList {
    pub fn show(&mut self, ui: &mut Ui, source: &Source) -> Option<Command> {
        let running = match source {
            Source::BuiltIn(choice) => Some(choice.scene),
            Source::File(_) => None,
        };
        // A scene can also be picked by the command line or the URL. The list follows it.
        let started = running.filter(|_| running != self.running);
        self.running = running;
        if let Some(scene) = started {
            self.lists_3d = scene.is_3d();
        }

        style::section(ui, "YOUR OWN SCENE");
        let opened = ui.button("Open a scene file…").clicked().then_some(Command::OpenFile);
        if !platform::is_touch_device() {
            style::help_text(ui, "You can also drop one here.");
        }
        style::section(ui, "BUILT-IN SCENES");
        ui.columns(2, |columns| {
            for (ui, (name, is_3d)) in columns.iter_mut().zip([("2D", false), ("3D", true)]) {
                ui.vertical_centered_justified(|ui| {
                    if ui.add(Button::new(name).selected(self.lists_3d == is_3d)).clicked() {
                        self.lists_3d = is_3d;
                    }
                });
            }
        });
        // Only the list scrolls, so that the buttons are always visible.
        let area = ScrollArea::vertical().id_salt(self.lists_3d).auto_shrink(false).animated(false);
        area.show(ui, |ui| self.list(ui, started)).inner.or(opened)
    }

    /// Draws the names, and scrolls to a scene that has just `started`.
    fn list(&self, ui: &mut Ui, started: Option<&BuiltIn>) -> Option<Command> {
        let mut command = None;
        ui.with_layout(Layout::top_down_justified(Align::LEFT), |ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            for scene in BUILT_IN.iter().filter(|scene| scene.is_3d() == self.lists_3d) {
                let name = ui.selectable_label(self.running == Some(scene), scene.name);
                if started == Some(scene) {
                    name.scroll_to_me(None);
                }
                if name.on_hover_text(scene.about).clicked() {
                    command = Some(Command::Pick(scene));
                }
            }
        });
        command
    }
}
