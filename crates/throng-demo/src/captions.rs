//! The text and the markers that are drawn over the view.

use eframe::egui::{Align2, Color32, FontId, Painter, Pos2, Stroke, TextFormat, text::LayoutJob, vec2};
use throng_scenes::{Simulation, SpawnKind};

use crate::{
    camera::Camera,
    car_keys,
    panels::style::{ACCENT, DIM, TEXT, TEXT_BACKGROUND},
    platform, player_input,
    pointer::Tool,
};

/// A view that is narrower or lower than this, in points, has no room for text.
const MIN_VIEW_SIZE: [f32; 2] = [260.0, 160.0];

/// Draws markers at the point that something is dragged to, and at the emitter's nozzle and target.
pub fn markers(
    painter: &Painter,
    camera: &Camera,
    drag_point: Option<Pos2>,
    simulation: &mut dyn Simulation,
) {
    let bright = Stroke::new(1.5, Color32::WHITE);
    if let Some(drag_point) = drag_point {
        let held = simulation.held_point().and_then(|point| camera.project(point));
        if let Some(held) = held {
            painter.line_segment([held, drag_point], bright);
        }
        painter.circle_stroke(drag_point, if held.is_some() { 4.0 } else { 14.0 }, bright);
    }
    let Some(&mut emitter) = simulation.emitter() else { return };
    if let [Some(nozzle), Some(target)] = [emitter.nozzle, emitter.target].map(|point| camera.project(point))
    {
        let stroke = Stroke::new(1.5, if emitter.is_on { ACCENT } else { DIM });
        painter.circle_stroke(nozzle, 7.0, stroke);
        for arm in [vec2(6.0, 0.0), vec2(0.0, 6.0)] {
            painter.line_segment([target - arm, target + arm], stroke);
        }
    }
}

/// Writes the scene's name, its description and its state in the top left corner.
pub fn title(painter: &Painter, [name, about]: [&str; 2], state: &str) {
    let runs = [
        (name, 18.0, TEXT),
        ("   ", 13.0, DIM),
        (state, 13.0, ACCENT),
        ("\n", 13.0, DIM),
        (about, 13.0, DIM),
    ];
    write(painter, Align2::LEFT_TOP, runs);
}

/// Writes the hints about keys and gestures in the bottom left corner.
pub fn input_hints(painter: &Painter, tool: Tool, simulation: &mut dyn Simulation) {
    let is_touch = platform::is_touch_device() || painter.ctx().input(|input| input.has_touch_screen());
    let is_2d = simulation.dimensions() == 2;
    let mut hints = hints(tool, is_2d, simulation.emitter().is_some(), is_touch);
    if simulation.car_position().is_some() && !is_touch {
        hints.splice(..0, car_keys::hints(is_2d).iter().copied());
    }
    if simulation.player().is_some() && !is_touch {
        hints.splice(..0, player_input::hints(is_2d).iter().copied());
    }
    // No-break spaces keep a hint on one line.
    let unbreakable = |words: &str, end: &str| words.replace(' ', "\u{a0}") + end;
    let hints: Vec<[String; 2]> = hints
        .iter()
        .map(|(key, action)| [unbreakable(key, "\u{a0}"), unbreakable(action, "     ")])
        .collect();
    write(
        painter,
        Align2::LEFT_BOTTOM,
        hints.iter().flat_map(|[key, action]| [(&**key, 12.5, TEXT), (&**action, 12.5, DIM)]),
    );
}

/// Writes a block of text in a corner of the view. Each run is a text, a font size and a colour.
fn write<'a>(painter: &Painter, corner: Align2, runs: impl IntoIterator<Item = (&'a str, f32, Color32)>) {
    let area = painter.clip_rect().shrink2(vec2(14.0, 10.0));
    if area.width() < MIN_VIEW_SIZE[0] || area.height() < MIN_VIEW_SIZE[1] {
        return;
    }
    let mut job = LayoutJob::default();
    job.wrap.max_width = area.width();
    for (text, size, colour) in runs {
        job.append(text, 0.0, TextFormat::simple(FontId::proportional(size), colour));
    }
    let galley = painter.layout_job(job);
    let rect = corner.align_size_within_rect(galley.size(), area);
    painter.rect_filled(rect.expand(4.0), 5.0, TEXT_BACKGROUND);
    painter.galley(rect.min, galley, TEXT);
}

/// Lists each gesture or key that has no button, with what it does.
fn hints(tool: Tool, is_2d: bool, has_emitter: bool, is_touch: bool) -> Vec<(&'static str, &'static str)> {
    let click = if is_touch { "Tap" } else { "Click" };
    let drag_action = if is_2d { "pans" } else { "orbits" };
    let removes = if has_emitter { "removes a body or particles" } else { "removes a body" };
    let mut hints = match tool {
        Tool::Hand if has_emitter => vec![(click, "pulls particles in"), ("Drag", "moves a body")],
        Tool::Hand => {
            vec![("Drag", if is_2d { "moves a body, or pans" } else { "moves a body, or orbits" })]
        }
        Tool::Add(SpawnKind::Ball) => vec![(click, "adds a ball"), ("Drag", drag_action)],
        Tool::Add(SpawnKind::Box) => vec![(click, "adds a box"), ("Drag", drag_action)],
        Tool::Add(SpawnKind::Planet) => vec![(click, "adds a planet"), ("Drag", drag_action)],
        Tool::Remove => vec![(click, removes), ("Drag", drag_action)],
        Tool::Aim => vec![(click, "aims the emitter")],
    };
    if is_touch {
        hints.push(("Two fingers", if is_2d { "pan and zoom" } else { "orbit and zoom" }));
        return hints;
    }
    hints.extend([("Right click", removes), ("Right drag", drag_action)]);
    hints.extend((!is_2d).then_some(("Shift drag", "pans")));
    if has_emitter {
        hints.extend([
            ("P", "aims the emitter"),
            ("Enter", "pours"),
            ("Wheel", "sets the pour rate"),
            ("Ctrl wheel", "zooms"),
        ]);
    } else {
        hints.push(("Wheel", "zooms"));
    }
    hints
}
