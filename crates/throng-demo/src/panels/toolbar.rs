//! The buttons above the view, each with its key.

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
    let button = |ui: &mut Ui, name: &str, key: Key, is_selected: bool| -> bool {
        let button = Button::new(name).selected(is_selected).frame(true);
        ui.add(if shows_keys {
            button.right_text(RichText::new(key.name()).size(11.0).color(Color32::from_white_alpha(130)))
        } else {
            button
        })
        .clicked()
            || is_typed(ui, key)
    };
    if button(ui, if setup.is_paused { "Play" } else { "Pause" }, Key::Space, setup.is_paused) {
        setup.is_paused ^= true;
    }
    // A slow frame may hold several keys.
    let mut commands: Vec<Command> = Vec::new();
    for (name, key, wanted) in [
        ("Step", Key::S, Command::Step),
        ("Reset", Key::R, Command::Reset),
        ("Fit", Key::F, Command::Fit),
        ("Throw", Key::T, Command::Toss),
    ] {
        commands.extend(button(ui, name, key, false).then_some(wanted));
    }
    ui.add_space(16.0);
    for (choice, name, key) in Tool::ALL {
        if choice.suits(&mut *session.simulation) && button(ui, name, key, *tool == choice) {
            *tool = choice;
        }
    }
    if let Some(tap) = session.simulation.tap() {
        ui.add_space(16.0);
        tap.is_open ^= button(ui, "Pour", Key::Enter, tap.is_open);
    }
    commands
}

/// Only stepping repeats while its key is held. Keys with Ctrl or Alt are the browser's or the system's, and
/// a control that has the focus keeps those that it uses.
fn is_typed(ui: &Ui, wanted: Key) -> bool {
    let is_wanted = |event: &Event| match *event {
        Event::Key { key, pressed: true, repeat, modifiers, .. } => {
            key == wanted && (!repeat || key == Key::S) && !(modifiers.command || modifiers.alt)
        }
        _ => false,
    };
    let presses_controls: bool = matches!(wanted, Key::Space | Key::Enter);
    let is_taken: bool =
        ui.ctx().text_edit_focused() || (presses_controls && ui.memory(|memory| memory.focused().is_some()));
    !is_taken && ui.input(|input| input.events.iter().any(is_wanted))
}
