//! The buttons above the view, and their keyboard shortcuts.

use eframe::egui::{Button, Color32, Event, Key, RichText, Ui};

use super::Command;
use crate::{pointer::Tool, session::Session, setup::Setup};

pub fn show(
    ui: &mut Ui,
    setup: &mut Setup,
    session: &mut Session,
    tool: &mut Tool,
    shows_keys: bool,
) -> Vec<Command> {
    let button_if = |ui: &mut Ui, is_enabled: bool, name: &str, key: Key, is_selected: bool| {
        let mut button = Button::new(name).selected(is_selected).frame(true);
        if shows_keys {
            button =
                button.right_text(RichText::new(key.name()).size(11.0).color(Color32::from_white_alpha(130)));
        }
        ui.add_enabled(is_enabled, button).clicked() || (is_enabled && is_shortcut_pressed(ui, key))
    };
    let button =
        |ui: &mut Ui, name: &str, key: Key, is_selected: bool| button_if(ui, true, name, key, is_selected);
    if button(ui, if setup.is_paused { "Play" } else { "Pause" }, Key::Space, setup.is_paused) {
        setup.is_paused ^= true;
    }
    // Several keys can be pressed within one slow frame, so there can be several commands.
    let mut commands = Vec::new();
    for (name, key, wanted) in
        [("Step", Key::S, Command::Step), ("Reset", Key::R, Command::Reset), ("Fit", Key::F, Command::Fit)]
    {
        commands.extend(button(ui, name, key, false).then_some(wanted));
    }
    if button_if(ui, session.simulation.can_toss(), "Throw", Key::T, false) {
        commands.push(Command::Toss);
    }
    // A small screen has no room for gaps between the groups.
    let gap = if shows_keys { 16.0 } else { 0.0 };
    ui.add_space(gap);
    for (choice, name, key) in Tool::ALL {
        if choice.is_available(&mut *session.simulation) && button(ui, name, key, *tool == choice) {
            *tool = choice;
        }
    }
    if let Some(emitter) = session.simulation.emitter() {
        ui.add_space(gap);
        emitter.is_on ^= button(ui, "Pour", Key::Enter, emitter.is_on);
    }
    commands
}

/// Whether the shortcut `wanted` was pressed in this frame. Only Step repeats while its key is held. Keys
/// with Ctrl or Alt are left to the browser or the system, and a focused control keeps the keys that it uses.
fn is_shortcut_pressed(ui: &Ui, wanted: Key) -> bool {
    let is_wanted = |event: &Event| match *event {
        Event::Key { key, pressed: true, repeat, modifiers, .. } => {
            key == wanted && (!repeat || key == Key::S) && !(modifiers.command || modifiers.alt)
        }
        _ => false,
    };
    let activates_controls = matches!(wanted, Key::Space | Key::Enter);
    let is_taken = ui.ctx().text_edit_focused()
        || (activates_controls && ui.memory(|memory| memory.focused().is_some()));
    !is_taken && ui.input(|input| input.events.iter().any(is_wanted))
}
