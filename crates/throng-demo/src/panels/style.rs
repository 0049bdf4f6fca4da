//! The look of the controls.

use eframe::egui::{self, Color32, FontData, FontDefinitions, RichText, Ui, style::ScrollStyle};
use throng_scenes::palette::Colour;

pub const TEXT: Color32 = Color32::from_rgb(226, 230, 240);
pub const DIM: Color32 = Color32::from_rgb(142, 150, 170);
pub const ACCENT: Color32 = Color32::from_rgb(246, 200, 92);

/// The background of text that is drawn over a picture.
pub const TEXT_BACKGROUND: Color32 = Color32::from_rgba_premultiplied(12, 13, 19, 200);

pub fn colour([red, green, blue]: Colour) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

/// One font for all text. egui's others, for code and icons, would add 0.15 MB to the page's download.
fn fonts() -> FontDefinitions {
    let name = "Ubuntu-Light";
    let mut fonts = FontDefinitions::empty();
    fonts.font_data.insert(name.into(), FontData::from_static(epaint_default_fonts::UBUNTU_LIGHT).into());
    fonts.families.values_mut().for_each(|family| family.push(name.into()));
    fonts
}

pub fn apply(context: &egui::Context) {
    context.set_fonts(fonts());
    // In a slow scene, the press and the release of a click can be handled seconds apart.
    context.options_mut(|options| options.input_options.max_click_duration = f64::INFINITY);
    context.set_theme(egui::Theme::Dark);
    context.style_mut_of(egui::Theme::Dark, |style| {
        style.spacing.button_padding = egui::vec2(8.0, 2.0);
        // The default scroll bar appears only under the mouse, so nothing would show that a panel scrolls.
        style.spacing.scroll = ScrollStyle { foreground_color: true, ..ScrollStyle::solid() };
        style.interaction.selectable_labels = false;
        let visuals = &mut style.visuals;
        visuals.panel_fill = colour([23, 26, 36]);
        visuals.window_fill = colour([32, 36, 50]);
        visuals.extreme_bg_color = colour([15, 17, 24]);
        visuals.selection.bg_fill = colour([44, 96, 188]);
        visuals.selection.stroke.color = Color32::WHITE;
        visuals.weak_text_color = Some(DIM);
        visuals.slider_trailing_fill = true;
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.bg_stroke.color = colour([40, 45, 60]);
        for (widget, fill) in [(&mut widgets.inactive, [42, 47, 64]), (&mut widgets.hovered, [58, 65, 88])] {
            widget.bg_fill = colour(fill);
            widget.weak_bg_fill = colour(fill);
        }
        for widget in [&mut widgets.noninteractive, &mut widgets.inactive] {
            widget.fg_stroke.color = TEXT;
        }
    });
}

/// The heading of a group of controls.
pub fn section(ui: &mut Ui, title: &str) {
    ui.add_space(8.0);
    ui.label(RichText::new(title).size(11.0).color(ACCENT));
}

/// A line of explanation.
pub fn help_text(ui: &mut Ui, text: &str) {
    ui.label(RichText::new(text).size(11.5).color(DIM));
}
