//! What is written and marked on the view.

use eframe::egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Stroke, TextFormat, text::LayoutJob, vec2};
use throng_scenes::{Simulation, SpawnKind};

use crate::{
    camera::Camera,
    panels::style::{ACCENT, BACKING, DIM, TEXT},
    platform,
    pointer::Tool,
};

/// A view of fewer points across, or down, has no room for words.
const SMALLEST: [f32; 2] = [260.0, 160.0];

/// Marks the hand, and the emitter with its aim.
pub fn marks(painter: &Painter, camera: &Camera, hand: Option<Pos2>, simulation: &mut dyn Simulation) {
    let bright = Stroke::new(1.5, Color32::WHITE);
    if let Some(hand) = hand {
        let held: Option<Pos2> = simulation.held_point().and_then(|point| camera.project(point));
        if let Some(held) = held {
            painter.line_segment([held, hand], bright);
        }
        painter.circle_stroke(hand, if held.is_some() { 4.0 } else { 14.0 }, bright);
    }
    let Some(&mut tap) = simulation.emitter() else { return };
    if let [Some(nozzle), Some(target)] = [tap.nozzle, tap.target].map(|point| camera.project(point)) {
        let stroke = Stroke::new(1.5, if tap.is_on { ACCENT } else { DIM });
        painter.circle_stroke(nozzle, 7.0, stroke);
        for arm in [vec2(6.0, 0.0), vec2(0.0, 6.0)] {
            painter.line_segment([target - arm, target + arm], stroke);
        }
    }
}

/// Writes the scene's name, a line about it and its state at the top.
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

/// Writes the keys and gestures at the bottom.
pub fn keys(painter: &Painter, tool: Tool, simulation: &mut dyn Simulation) {
    let is_touch: bool = platform::expects_fingers() || painter.ctx().input(|input| input.has_touch_screen());
    let hints = hints(tool, simulation.dimensions() == 2, simulation.emitter().is_some(), is_touch);
    // No-break spaces keep a hint on one line.
    let joined = |words: &str, end: &str| -> String { words.replace(' ', "\u{a0}") + end };
    let hints: Vec<[String; 2]> =
        hints.iter().map(|(key, does)| [joined(key, "\u{a0}"), joined(does, "     ")]).collect();
    write(
        painter,
        Align2::LEFT_BOTTOM,
        hints.iter().flat_map(|[key, does]| [(&**key, 12.5, TEXT), (&**does, 12.5, DIM)]),
    );
}

/// Each run has its text, size and colour.
fn write<'a>(painter: &Painter, corner: Align2, runs: impl IntoIterator<Item = (&'a str, f32, Color32)>) {
    let room: Rect = painter.clip_rect().shrink2(vec2(14.0, 10.0));
    if room.width() < SMALLEST[0] || room.height() < SMALLEST[1] {
        return;
    }
    let mut job = LayoutJob::default();
    job.wrap.max_width = room.width();
    for (text, size, colour) in runs {
        job.append(text, 0.0, TextFormat::simple(FontId::proportional(size), colour));
    }
    let galley = painter.layout_job(job);
    let place: Rect = corner.align_size_within_rect(galley.size(), room);
    painter.rect_filled(place.expand(4.0), 5.0, BACKING);
    painter.galley(place.min, galley, TEXT);
}

/// Each gesture or key that has no button, and what it does.
fn hints(tool: Tool, is_flat: bool, has_tap: bool, is_touch: bool) -> Vec<(&'static str, &'static str)> {
    let (click, look): (&str, &str) =
        (if is_touch { "Tap" } else { "Click" }, if is_flat { "pans" } else { "orbits" });
    let removes = if has_tap { "removes a body or particles" } else { "removes a body" };
    let mut hints: Vec<(&str, &str)> = match tool {
        Tool::Hand if has_tap => vec![(click, "pulls particles in"), ("Drag", "moves a body")],
        Tool::Hand => {
            vec![("Drag", if is_flat { "moves a body, or pans" } else { "moves a body, or orbits" })]
        }
        Tool::Add(SpawnKind::Ball) => vec![(click, "adds a ball"), ("Drag", look)],
        Tool::Add(SpawnKind::Box) => vec![(click, "adds a box"), ("Drag", look)],
        Tool::Add(SpawnKind::Planet) => vec![(click, "adds a planet"), ("Drag", look)],
        Tool::Remove => vec![(click, removes), ("Drag", look)],
        Tool::Aim => vec![(click, "aims the emitter")],
    };
    if is_touch {
        hints.push(("Two fingers", if is_flat { "pan and zoom" } else { "orbit and zoom" }));
        return hints;
    }
    hints.extend([("Right click", removes), ("Right drag", look)]);
    hints.extend((!is_flat).then_some(("Shift drag", "pans")));
    match has_tap {
        true => hints.extend([
            ("P", "aims the emitter"),
            ("Enter", "pours"),
            ("Wheel", "sets the pour rate"),
            ("Ctrl wheel", "zooms"),
        ]),
        false => hints.push(("Wheel", "zooms")),
    }
    hints
}
