//! Drawing a sketch: one instanced call for each kind of shape, and no meshes.
//!
//! 2D shapes are distance fields on quads. 3D ones go to a picture with depth, round ones by casting a ray for each
//! pixel, and a last pass darkens the creases between them.

mod gl;

use anyhow::{Context as _, Result};
use eframe::{egui::PaintCallbackInfo, egui_glow::Painter, glow::Context};
use glam::{Mat3, Vec3};
use throng_scenes::palette::BACKGROUND;

use self::gl::{Buffer, Depth, Program, Target, Uniform};
use crate::{
    Sketch,
    camera::Camera,
    sketch::{
        Batch,
        instance::{Dot, Line, Solid},
    },
};

/// How one frame looks at a sketch.
#[derive(Clone, Copy)]
pub struct Shot {
    pub camera: Camera,
    /// The share of the way back to the previous poses at which things are drawn.
    pub lag: f32,
    /// The faces of walls that look away from this are glass.
    pub focus: Vec3,
    /// Whether 3D may draw four samples a pixel.
    pub is_fine: bool,
}

pub struct Renderer {
    pub sketch: Sketch,
    /// Whether the GPU has the sketch as it is.
    pub is_uploaded: bool,
    dots: Buffer<Dot>,
    solids: Vec<Buffer<Solid>>,
    edges: Buffer<Line>,
    contacts: Buffer<Line>,
    screen: Buffer<()>,
    programs: Programs,
    target: Target,
}

struct Programs {
    disc: Program,
    slab: Program,
    wedge: Program,
    sphere: Program,
    capsule: Program,
    cuboid: Program,
    line: Program,
    creases: Program,
}

impl Programs {
    fn new(gl: &Context) -> Result<Self> {
        macro_rules! program {
            ($vertices:literal, $($file:literal),*) => {
                Program::new(gl, $vertices, &[include_str!("shaders/view.glsl"), $(include_str!(concat!("shaders/", $file, ".glsl"))),*])
                    .context(concat!("cannot compile the shaders", $(" ", $file),*))?
            };
        }
        Ok(Self {
            disc: program!(6, "dot", "flat", "disc"),
            slab: program!(6, "solid", "flat", "slab"),
            wedge: program!(3, "solid", "flat", "wedge"),
            sphere: program!(6, "dot", "lit", "sphere"),
            capsule: program!(18, "solid", "lit", "capsule"),
            cuboid: program!(18, "solid", "lit", "cuboid"),
            line: program!(6, "line"),
            creases: program!(6, "creases"),
        })
    }
}

impl Renderer {
    pub fn new(gl: &Context) -> Result<Self> {
        let sketch = Sketch::default();
        Ok(Self {
            is_uploaded: false,
            dots: Buffer::new(gl)?,
            solids: sketch.solids.iter().map(|_| Buffer::new(gl)).collect::<Result<_>>()?,
            edges: Buffer::new(gl)?,
            contacts: Buffer::new(gl)?,
            screen: Buffer::single(gl)?,
            programs: Programs::new(gl)?,
            target: Target::new(gl)?,
            sketch,
        })
    }

    pub fn paint(&mut self, painter: &Painter, info: &PaintCallbackInfo, shot: &Shot) {
        let gl: &Context = painter.gl();
        if !std::mem::replace(&mut self.is_uploaded, true) {
            self.dots.upload(gl, &self.sketch.dots);
            self.solids
                .iter_mut()
                .zip(&self.sketch.solids)
                .for_each(|(buffer, list)| buffer.upload(gl, list));
            self.edges.upload(gl, &self.sketch.lines.edges);
            self.contacts.upload(gl, &self.sketch.lines.contacts);
        }
        let port = info.viewport_in_pixels();
        let size: [i32; 2] = [port.width_px, port.height_px];
        if size.contains(&0) {
            return;
        }
        let on_screen = uniforms(shot, size, info.pixels_per_point, Faces::All);
        if shot.camera.is_flat {
            self.paint_flat(gl, &on_screen);
        } else {
            // A dense screen hides jagged edges by itself.
            let is_doubled: bool =
                shot.is_fine && info.pixels_per_point < 1.75 && size[0].max(size[1]) <= self.target.limit / 2;
            let samples: i32 = if is_doubled { 2 } else { 1 };
            let size: [i32; 2] = size.map(|side| side * samples);
            self.target.begin(gl, size, BACKGROUND.map(|part| f32::from(part) / 255.0));
            self.paint_lit(gl, |faces| uniforms(shot, size, info.pixels_per_point * samples as f32, faces));
            let place: [i32; 4] = [port.left_px, port.from_bottom_px, port.width_px, port.height_px];
            self.target.end(gl, painter.intermediate_fbo(), place);
            self.programs.creases.draw(gl, &self.screen, Depth::Ignore, &on_screen);
        }
        let bold: Uniforms = uniforms(shot, size, 2.0 * info.pixels_per_point, Faces::All);
        self.programs.line.draw(gl, &self.contacts, Depth::Ignore, &bold);
    }

    fn paint_flat(&self, gl: &Context, uniforms: &Uniforms) {
        let Programs { disc, slab, wedge, line, .. } = &self.programs;
        for batch in [Batch::CuboidZones, Batch::RoundZones, Batch::Cuboids, Batch::Rounds] {
            slab.draw(gl, &self.solids[batch as usize], Depth::Ignore, uniforms);
        }
        wedge.draw(gl, &self.solids[Batch::Wedges as usize], Depth::Ignore, uniforms);
        disc.draw(gl, &self.dots, Depth::Ignore, uniforms);
        line.draw(gl, &self.edges, Depth::Ignore, uniforms);
    }

    /// What is opaque comes first, and then what shows it through.
    fn paint_lit(&self, gl: &Context, uniforms: impl Fn(Faces) -> Uniforms) {
        let Programs { sphere, capsule, cuboid, line, .. } = &self.programs;
        sphere.draw(gl, &self.dots, Depth::TestAndWrite, &uniforms(Faces::All));
        for (program, batch, depth, faces) in [
            (capsule, Batch::Rounds, Depth::TestAndWrite, Faces::All),
            (cuboid, Batch::Cuboids, Depth::TestAndWrite, Faces::All),
            (cuboid, Batch::Walls, Depth::TestAndWrite, Faces::Backdrops),
            (cuboid, Batch::Walls, Depth::Test, Faces::Panes),
            (capsule, Batch::RoundZones, Depth::Test, Faces::Sheer),
            (cuboid, Batch::CuboidZones, Depth::Test, Faces::Sheer),
        ] {
            program.draw(gl, &self.solids[batch as usize], depth, &uniforms(faces));
        }
        line.draw(gl, &self.edges, Depth::Test, &uniforms(Faces::All));
    }
}

/// Which faces a 3D call draws, and how. lit.glsl has the same numbers.
#[derive(Clone, Copy)]
enum Faces {
    All = 0,
    /// Those of a wall that look towards the focus.
    Backdrops = 1,
    /// Its others, as glass.
    Panes = 2,
    /// All, as coloured glass.
    Sheer = 3,
}

type Uniforms = [(&'static str, Uniform); 10];

/// Those that the shaders declare.
fn uniforms(shot: &Shot, size: [i32; 2], pixels_per_point: f32, faces: Faces) -> Uniforms {
    let camera: &Camera = &shot.camera;
    let turn: Mat3 = Mat3::from_quat(camera.orientation().inverse());
    [
        ("turn", Uniform::Mat3(turn.to_cols_array())),
        ("eye", Uniform::Vec3(camera.eye().into())),
        ("scale", Uniform::Float(camera.distance().recip())),
        ("lens", Uniform::Vec2(camera.lens().into())),
        ("pixels", Uniform::Vec2(size.map(|side| side as f32))),
        ("stroke", Uniform::Float(pixels_per_point)),
        ("lag", Uniform::Float(shot.lag)),
        ("focus", Uniform::Vec3(shot.focus.into())),
        ("faces", Uniform::Float(faces as u8 as f32)),
        ("depths", Uniform::Texture(1)),
    ]
}
