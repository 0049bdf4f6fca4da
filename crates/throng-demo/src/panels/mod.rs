//! The controls round the view.

mod controls;
mod gallery;
mod plot;
pub mod style;
mod toolbar;

use eframe::egui::{Panel, RichText, ScrollArea, Ui};
use throng_scenes::BuiltIn;

use crate::{session::Session, setup::Setup, source::Source, viewport::Viewport};

/// A screen of fewer points across, or down, shows one panel at a time.
const ROOMY: [f32; 2] = [900.0, 520.0];

/// What a control asks for, beyond a change of settings.
#[derive(Clone, Copy, Debug)]
pub enum Command {
    Pick(&'static BuiltIn),
    OpenFile,
    Reset,
    Step,
    Toss,
    Fit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Tab {
    Scenes,
    Controls,
    Plot,
}

#[derive(Debug, Default)]
pub struct Panels {
    /// On a small screen.
    open: Option<Tab>,
}

impl Panels {
    /// Takes their room from `ui`, and leaves the rest to the view.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        setup: &mut Setup,
        source: &Source,
        session: &mut Session,
        viewport: &mut Viewport,
    ) -> Vec<Command> {
        let is_roomy: bool = ui.available_width() >= ROOMY[0] && ui.available_height() >= ROOMY[1];
        let mut commands: Vec<Command> = Vec::new();
        Panel::top("toolbar").show(ui, |ui| {
            ui.add_space(4.0);
            ui.horizontal_wrapped(|ui| {
                ui.spacing_mut().interact_size.y = 26.0;
                ui.label(RichText::new("Throng").size(20.0).color(style::ACCENT));
                if !is_roomy {
                    self.tabs(ui);
                }
                ui.add_space(8.0);
                commands = toolbar::show(ui, setup, session, &mut viewport.pointer.tool, is_roomy);
            });
            ui.add_space(4.0);
        });

        let is_open = |tab: Tab| is_roomy || self.open == Some(tab);
        let scrolled = |ui: &mut Ui, panel: Panel, add: &mut dyn FnMut(&mut Ui)| {
            panel.resizable(false).show(ui, |ui| ScrollArea::vertical().auto_shrink(false).show(ui, add));
        };
        if is_open(Tab::Scenes) {
            let panel: Panel = Panel::left("scenes").exact_size(168.0);
            scrolled(ui, panel, &mut |ui| commands.extend(gallery::show(ui, source)));
        }
        if is_open(Tab::Controls) {
            let panel: Panel = Panel::right("controls").exact_size(232.0);
            scrolled(ui, panel, &mut |ui| controls::show(ui, setup, source, session));
        }
        if is_open(Tab::Plot) {
            let is_stacked: bool = ui.available_width() < plot::SIDE_BY_SIDE;
            let panel: Panel = Panel::bottom("plot").exact_size(if is_stacked { 290.0 } else { 184.0 });
            panel.resizable(false).show(ui, |ui| plot::show(ui, session, viewport, is_stacked));
        }
        if commands.iter().any(|command| matches!(command, Command::Pick(_))) {
            self.open = None;
        }
        commands
    }

    fn tabs(&mut self, ui: &mut Ui) {
        for (tab, name) in [(Tab::Scenes, "Scenes"), (Tab::Controls, "Controls"), (Tab::Plot, "Plot")] {
            if ui.selectable_label(self.open == Some(tab), name).clicked() {
                self.open = (self.open != Some(tab)).then_some(tab);
            }
        }
    }
}
