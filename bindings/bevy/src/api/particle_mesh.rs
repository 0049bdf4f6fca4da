//! Drawing all the particles as one mesh.

use bevy_app::prelude::*;
use bevy_asset::{AssetEventSystems, Assets, RenderAssetUsages};
use bevy_camera::visibility::NoFrustumCulling;
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_mesh::{Indices, Mesh, PrimitiveTopology, VertexAttributeValues};
use bevy_reflect::prelude::*;
use bevy_time::Time;

use super::{
    Physics, PhysicsSystems, PhysicsWorld,
    mesh::{MeshComponent, particle_figure},
    space::{self, N, Vector},
    sync::Progress,
};

/// Draws the [`PhysicsWorld`]'s particles, in one draw call. Spawn it with a material, and leave its
/// `Transform` at the origin. It makes its own mesh, with an octagon for each particle in 2D and an
/// icosahedron in 3D.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[require(MeshComponent, NoFrustumCulling, Drawn)]
pub struct ParticleMesh {
    /// It has the particles of these layers, so that each kind can have its own material. By default those
    /// are all.
    pub layers: u32,
}

impl Default for ParticleMesh {
    fn default() -> Self {
        Self { layers: u32::MAX }
    }
}

/// The figure of a particle whose radius is 1.
pub struct ParticleFigure {
    pub corners: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
}

/// The centres and the radii that the mesh has, unless it has not been made.
#[derive(Component, Default)]
struct Drawn(Option<Vec<(Vector, f32)>>);

pub(super) fn plugin(app: &mut App) {
    let draw = draw.run_if(resource_exists::<Assets<Mesh>>.and_then(any_with_component::<ParticleMesh>));
    app.register_type::<ParticleMesh>()
        .add_systems(PostUpdate, draw.after(PhysicsSystems::Sync).before(AssetEventSystems));
}

fn draw(
    physics: Res<PhysicsWorld>,
    (progress, time): (Res<Progress>, Res<Time<Physics>>),
    mut meshes: ResMut<Assets<Mesh>>,
    mut drawings: Query<(&ParticleMesh, &mut MeshComponent, &mut Drawn)>,
    mut balls: Local<Vec<(Vector, f32)>>,
) {
    // The order of particles changes between steps, so each is drawn back along its velocity.
    let lag = (1.0 - progress.alpha) * time.delta_secs();
    let figure = particle_figure();
    for (drawing, mut handle, mut drawn) in &mut drawings {
        let is_wanted = |id| {
            drawing.layers == u32::MAX
                || physics.particle_layers(id).is_ok_and(|own| own & drawing.layers != 0)
        };
        let centers = (physics.particle_positions().iter().zip(physics.particle_velocities()))
            .map(|(&position, velocity)| Vector::from(position) - lag * Vector::from(velocity));
        let all = centers.zip(physics.particle_radii()).zip(physics.particles());
        balls.clear();
        balls.extend(all.filter_map(|(ball, id)| is_wanted(id).then_some(ball)));
        if balls.is_empty() {
            // The renderer refuses an empty mesh.
            balls.push((Vector::ZERO, 0.0));
        }

        if drawn.0.is_none() {
            handle.0 = meshes.add(Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default()));
        }
        let drawn = drawn.0.get_or_insert_default();
        // Particles that sleep send nothing to the GPU.
        if *drawn != *balls
            && let Some(mut mesh) = meshes.get_mut(&handle.0)
        {
            if drawn.len() != balls.len() {
                figure.repeat(&mut mesh, balls.len());
            }
            figure.place(&mut mesh, &balls);
            std::mem::swap(drawn, &mut balls);
        }
    }
}

impl ParticleFigure {
    /// Fills in all that does not depend on where the particles are.
    fn repeat(&self, mesh: &mut Mesh, count: usize) {
        let firsts = (0..count).map(|index| (index * self.corners.len()) as u32);
        let indices =
            firsts.flat_map(|first| self.triangles.as_flattened().iter().map(move |index| first + index));
        mesh.insert_indices(Indices::U32(indices.collect()));
        mesh.insert_attribute(Mesh::ATTRIBUTE_POSITION, self.corners.repeat(count));
        if N == 2 {
            let uv = |corner: &Vec3| [0.5 + 0.5 * corner.x, 0.5 - 0.5 * corner.y];
            mesh.insert_attribute(
                Mesh::ATTRIBUTE_UV_0,
                self.corners.iter().map(uv).collect::<Vec<_>>().repeat(count),
            );
        } else {
            mesh.insert_attribute(Mesh::ATTRIBUTE_NORMAL, self.corners.repeat(count));
        }
    }

    fn place(&self, mesh: &mut Mesh, balls: &[(Vector, f32)]) {
        let Some(VertexAttributeValues::Float32x3(positions)) = mesh.attribute_mut(Mesh::ATTRIBUTE_POSITION)
        else {
            return;
        };
        for (vertices, &(center, radius)) in positions.chunks_exact_mut(self.corners.len()).zip(balls) {
            let center = space::moved_to(Vec3::ZERO, center);
            for (vertex, corner) in vertices.iter_mut().zip(&self.corners) {
                *vertex = (center + radius * corner).into();
            }
        }
    }
}
