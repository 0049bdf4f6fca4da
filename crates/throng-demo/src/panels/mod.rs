//! The toolbar and the panels round the view.

mod controls;
mod counters;
mod plot;
mod plot_layout;
mod scene_list;
pub mod style;
mod toolbar;

use eframe::egui::{Button, Label, Panel, RichText, ScrollArea, Ui, vec2};
use throng_exec::lesser;
use throng_scenes::BuiltIn;

use self::scene_list::SceneList;
use crate::{session::Session, setup::Setup, source::Source, viewport::Viewport};

/// A screen that is narrower or lower than this, in points, shows one panel at a time.
const LARGE_SCREEN: [f32; 2] = [900.0, 520.0];

/// The line break makes the tagline fit beside the name on a screen that is 320 points wide.
const TAGLINE: &str = "A 2D and 3D physics engine in Rust, for\ntens of thousands of moving things";

/// The smallest width, in points, at which the tabs fit beside the name and the tagline.
const TABS_BESIDE_NAME: f32 = 560.0;

/// An action that a control asks for, other than a change of settings.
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
    /// The panel that is open on a small screen. A large screen shows all of them.
    open: Option<Tab>,
    scenes: SceneList,
}

impl Panels {
    /// Draws the panels, leaving the rest of `ui` for the view. Returns the commands that the user gave.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        setup: &mut Setup,
        source: &Source,
        session: &mut Session,
        viewport: &mut Viewport,
    ) -> Vec<Command> {
        let is_large = ui.available_width() >= LARGE_SCREEN[0] && ui.available_height() >= LARGE_SCREEN[1];
        let mut commands = Vec::new();
        Panel::top("toolbar").show(ui, |ui| {
            ui.add_space(4.0);
            ui.horizontal_wrapped(|ui| {
                ui.spacing_mut().interact_size.y = 26.0;
                if !is_large {
                    ui.spacing_mut().item_spacing.x = 4.0;
                    ui.spacing_mut().button_padding.x = 7.0;
                }
                ui.label(RichText::new("Throng").size(20.0).color(style::ACCENT));
                ui.add(Label::new(RichText::new(TAGLINE).size(11.5).color(style::DIM)).extend());
                if is_large {
                    ui.add_space(8.0);
                } else {
                    self.tabs(ui);
                }
                commands = toolbar::show(ui, setup, session, &mut viewport.pointer.tool, is_large);
            });
            ui.add_space(4.0);
        });

        let is_open = |tab: Tab| is_large || self.open == Some(tab);
        let scrolled = |ui: &mut Ui, panel: Panel, add: &mut dyn FnMut(&mut Ui)| {
            panel.resizable(false).show(ui, |ui| ScrollArea::vertical().auto_shrink(false).show(ui, add));
        };
        if is_open(Tab::Scenes) {
            let panel = Panel::left("scenes").exact_size(176.0);
            panel.resizable(false).show(ui, |ui| commands.extend(self.scenes.show(ui, source)));
        }
        if is_open(Tab::Controls) {
            let panel = Panel::right("controls").exact_size(248.0);
            scrolled(ui, panel, &mut |ui| controls::show(ui, setup, source, session));
        }
        if is_open(Tab::Plot) {
            let is_stacked = ui.available_width() < plot::SIDE_BY_SIDE;
            let height = lesser(plot::height(session, is_stacked), ui.available_height());
            let panel = Panel::bottom("plot").exact_size(height);
            scrolled(ui, panel, &mut |ui| plot::show(ui, session, viewport, is_stacked));
        }
        if commands.iter().any(|command| matches!(command, Command::Pick(_) | Command::OpenFile)) {
            self.open = None;
        }
        commands
    }

    /// Draws the tabs of a small screen. They fill the rest of a row, and have an outline to set them apart
    /// from the buttons that act on the scene.
    fn tabs(&mut self, ui: &mut Ui) {
        if ui.max_rect().width() < TABS_BESIDE_NAME {
            ui.end_row();
        }
        let room = ui.available_size_before_wrap().x - 2.0 * ui.spacing().item_spacing.x;
        let size = vec2((room / 3.0).floor() - 1.0, 0.0);
        for (tab, name) in [(Tab::Scenes, "Scenes"), (Tab::Controls, "Controls"), (Tab::Plot, "Plot")] {
            let is_open = self.open == Some(tab);
            let button = Button::new(name).selected(is_open).right_text(if is_open { "–" } else { "+" });
            if ui.add(button.stroke((1.0, style::DIM)).min_size(size)).clicked() {
                self.open = (!is_open).then_some(tab);
            }
        }
        ui.end_row();
    }
}
