//! The dashboard's colours and type, for the pill.

use eframe::egui::{Color32, Context, FontData, FontDefinitions, FontFamily, FontId, vec2};
use settings::Accent;

const ICONS: &str = "icons";

pub struct Palette {
    pub ground: Color32,
    /// Of a button.
    pub raised: Color32,
    pub line: Color32,
    pub text: Color32,
    pub muted: Color32,
    pub accent: Color32,
    pub on_accent: Color32,
    pub warning: Color32,
    pub danger: Color32,
    pub is_dark: bool,
}

impl Palette {
    pub fn new(accent: Accent, is_dark: bool, is_frosted: bool) -> Self {
        let either = |light: u32, dark: u32| {
            let [_, red, green, blue] = if is_dark { dark } else { light }.to_be_bytes();
            Color32::from_rgb(red, green, blue)
        };
        let text = either(0x17171c, 0xededf2);
        Self {
            // Few desktops blur what is behind it, so little may show through.
            ground: either(0xffffff, 0x15161b).gamma_multiply(if is_frosted { 0.93 } else { 1.0 }),
            raised: text.gamma_multiply(0.08),
            line: either(0xc9c9d3, 0x43444f),
            text,
            muted: either(0x5c5d6b, 0xa3a4b2),
            accent: Self::shade(accent, is_dark),
            on_accent: either(0xffffff, 0x101016),
            warning: either(0x8a4b00, 0xf7bd63),
            danger: either(0xb9221f, 0xff9690),
            is_dark,
        }
    }

    pub fn shade(accent: Accent, is_dark: bool) -> Color32 {
        let [red, green, blue] = if is_dark {
            accent.on_dark
        } else {
            accent.on_light
        };
        Color32::from_rgb(red, green, blue)
    }
}

pub fn icons(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name(ICONS.into()))
}

pub fn install(context: &Context) {
    let mut fonts = FontDefinitions::default();
    for (name, bytes, family) in [
        (
            "text",
            damascene_fonts_inter::INTER_VARIABLE,
            FontFamily::Proportional,
        ),
        (
            ICONS,
            lucide_icons::LUCIDE_FONT_BYTES,
            FontFamily::Name(ICONS.into()),
        ),
    ] {
        fonts
            .font_data
            .insert(name.into(), FontData::from_static(bytes).into());
        fonts
            .families
            .entry(family)
            .or_default()
            .insert(0, name.into());
    }
    context.set_fonts(fonts);
    context.options_mut(|options| options.input_options.max_double_click_delay = 0.5);
    context.all_styles_mut(|style| {
        style.spacing.item_spacing = vec2(6.0, 6.0);
        style.interaction.selectable_labels = false;
        style.animation_time = 0.0;
    });
}
