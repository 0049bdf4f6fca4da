//! The triangles of a glTF file's default scene, each where its node puts it.

use std::path::Path;

use glam::{Mat4, Vec3};
use gltf::{
    Accessor, Gltf, Primitive, Semantic,
    accessor::{DataType, Dimensions},
    buffer::Data,
    mesh::Mode,
};

use super::Soup;

pub(super) fn read(bytes: Vec<u8>, folder: Option<&Path>) -> Result<Soup, String> {
    let is_binary = bytes.starts_with(b"glTF");
    let bytes = if is_binary {
        bytes
    } else {
        throng_files::text::decode(bytes).map_err(|cause| cause.to_string())?.into()
    };
    let Gltf { document, blob } =
        Gltf::from_slice_without_validation(&bytes).map_err(|cause| cause.to_string())?;
    let mut json = document.into_json();
    // Materials and textures may need any extension. Only those that encode the geometry matter here.
    json.extensions_required.retain(|name| name.contains("mesh"));
    let document = gltf::Document::from_json(json).map_err(|cause| cause.to_string())?;
    let buffers = gltf::import_buffers(&document, folder, blob)
        .map_err(|cause| format!("cannot read the model's buffers: {cause}"))?;

    let scene =
        document.default_scene().or_else(|| document.scenes().next()).ok_or("the model has no scene")?;
    let mut waiting: Vec<_> = scene.nodes().map(|node| (node, Mat4::IDENTITY)).collect();
    let (mut soup, mut is_visited) = (Soup::default(), vec![false; document.nodes().len()]);
    while let Some((node, parent)) = waiting.pop() {
        if std::mem::replace(&mut is_visited[node.index()], true) {
            return Err(format!("node {} has more than one parent", node.index()));
        }
        let transform = parent * Mat4::from_cols_array_2d(&node.transform().matrix());
        for primitive in node.mesh().into_iter().flat_map(|mesh| mesh.primitives()) {
            add(&mut soup, &primitive, transform, &buffers)
                .map_err(|cause| format!("node {}: {cause}", node.index()))?;
        }
        waiting.extend(node.children().map(|child| (child, transform)));
    }
    Ok(soup)
}

fn add(soup: &mut Soup, primitive: &Primitive<'_>, transform: Mat4, buffers: &[Data]) -> Result<(), String> {
    let positions = primitive.get(&Semantic::Positions);
    if !positions.is_some_and(|it| holds(&it, Dimensions::Vec3, &[DataType::F32])) {
        return Err("its positions are not vectors of three floats".into());
    }
    let whole = [DataType::U8, DataType::U16, DataType::U32];
    if primitive.indices().is_some_and(|it| !holds(&it, Dimensions::Scalar, &whole)) {
        return Err("its indices are not whole numbers".into());
    }
    let reader = primitive.reader(|buffer| buffers.get(buffer.index()).map(|data| &data[..]));
    let positions = reader.read_positions().ok_or("its positions are beyond their buffer")?;
    let indices: Vec<u32> = match primitive.indices() {
        Some(_) => reader.read_indices().ok_or("its indices are beyond their buffer")?.into_u32().collect(),
        None => (0..positions.len() as u32).collect(),
    };
    let places = (2..indices.len()).filter_map(|last| match primitive.mode() {
        Mode::Triangles => (last % 3 == 2).then_some([last - 2, last - 1, last]),
        Mode::TriangleStrip => Some([last - 2 + last % 2, last - 1 - last % 2, last]),
        Mode::TriangleFan => Some([0, last - 1, last]),
        _ => None,
    });
    // A mirror would turn the fronts of the triangles inward.
    let is_mirrored = transform.determinant() < 0.0;
    let triangles =
        places.map(|[a, b, c]| if is_mirrored { [c, b, a] } else { [a, b, c] }.map(|at| indices[at]));
    soup.add(positions.map(|at| transform.transform_point3(Vec3::from(at)).into()), triangles)
}

/// Whether an accessor can be read as some items of this type.
fn holds(accessor: &Accessor<'_>, dimensions: Dimensions, types: &[DataType]) -> bool {
    let stride = accessor.view().and_then(|view| view.stride());
    accessor.dimensions() == dimensions
        && types.contains(&accessor.data_type())
        && (1..=3 * super::MAX_COUNT).contains(&accessor.count())
        && stride.is_none_or(|stride| stride >= accessor.size())
}
