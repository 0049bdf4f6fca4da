//! The faces of a Wavefront OBJ file.

use earcut::{Earcut, utils3d::project3d_to_2d};
use throng_files::text;
use tobj::{LoadError, LoadOptions};

use super::Soup;

pub(super) fn read(bytes: Vec<u8>) -> Result<Soup, String> {
    let text = text::decode(bytes).map_err(|cause| cause.to_string())?;
    // Only these two kinds of line matter, so a fault in a normal or a material harms nothing.
    let lines = text.split(['\n', '\r']).filter_map(|line| line.split('#').next());
    let geometry =
        lines.filter(|line| matches!(line.split_whitespace().next(), Some("v" | "f"))).map(|line| {
            line.split_whitespace().filter_map(|word| word.split('/').next()).collect::<Vec<_>>().join(" ")
                + "\n"
        });
    let options = LoadOptions { ignore_points: true, ignore_lines: true, ..LoadOptions::default() };
    let (models, _) = tobj::load_obj_buf(&mut geometry.collect::<String>().as_bytes(), &options, |_| {
        Err(LoadError::OpenFileFailed)
    })
    .map_err(describe)?;
    let mut soup = Soup::default();
    for tobj::Mesh { positions, indices, face_arities, .. } in models.into_iter().map(|model| model.mesh) {
        let (vertices, mut rest) = (positions.as_chunks().0, &indices[..]);
        let mut triangles = Vec::new();
        for arity in face_arities {
            triangulate(vertices, rest.split_off(..arity as usize).unwrap_or_default(), &mut triangles);
        }
        // A file of triangles alone lists no arities.
        triangles.extend(rest.as_chunks().0);
        soup.add(vertices.iter().copied(), triangles.into_iter())?;
    }
    Ok(soup)
}

/// A face may be concave, so a fan would not do.
fn triangulate(vertices: &[[f32; 3]], face: &[u32], triangles: &mut Vec<[u32; 3]>) {
    let corners: Vec<[f64; 3]> = face.iter().map(|&index| vertices[index as usize].map(f64::from)).collect();
    let (mut flat, mut places) = (Vec::new(), Vec::<usize>::new());
    if face.len() == 3 || !corners.as_flattened().iter().all(|x| x.is_finite()) {
        places.extend([0, 1, 2]);
    } else if project3d_to_2d(&corners, corners.len(), &mut flat) {
        Earcut::new().earcut(flat, &[], &mut places);
    }
    triangles.extend(places.as_chunks().0.iter().map(|triangle| triangle.map(|place| face[place])));
}

fn describe(error: LoadError) -> String {
    match error {
        LoadError::FaceVertexOutOfBounds => {
            "an index is out of range: a face names a vertex that does not exist".into()
        }
        LoadError::PositionParseError => "a `v` line does not have three numbers with decimal points".into(),
        LoadError::FaceParseError => "an `f` line is not a list of indices".into(),
        other => other.to_string(),
    }
}
