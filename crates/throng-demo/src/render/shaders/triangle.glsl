// A flat 3D triangle, which looks the same from both sides. `size` has its first corner, and a bit for each
// edge that is outlined.
VARYING vec3 weights;
VARYING vec3 view_position;
flat VARYING vec3 view_normal;
flat VARYING vec3 is_outlined;

#ifdef VERTEX
layout(location = 6) in vec3 second;
layout(location = 7) in vec3 third;

void main() {
    tint = colour;
    mat3 frame = axes();
    weights = vec3(equal(ivec3(gl_VertexID), ivec3(0, 1, 2)));
    view_position = to_view(center()) + frame * (mat3(size.xyz, second, third) * weights) * scale;
    view_normal = frame * normalize(cross((second - size.xyz) * scale, (third - size.xyz) * scale));
    // The edge from each corner is where the weight of the corner before it is zero.
    is_outlined = vec3(ivec3(size.w) >> ivec3(1, 2, 0) & 1);
    gl_Position = to_clip(view_position);
}
#else
void main() {
    vec3 height = 1.0 / fwidth(weights);
    vec3 edges = clamp(0.5 * line_width + 0.5 - weights * height, 0.0, 1.0) * is_outlined;
    // The outline fades on a triangle that it would hide.
    float edge = max(max(edges.x, edges.y), edges.z) * smoothstep(3.0, 24.0, length(height) / line_width);
    vec3 normal = faceforward(view_normal, view_position, view_normal);
    if (faces == TRANSLUCENT) {
        out_colour = vec4(tint.rgb, 1.0) * mix(0.1, 0.7, edge);
    } else {
        out_colour = vec4(shade_surface(tint.rgb * mix(1.0, 0.7, edge), normal, view_position, 0.0), 1.0);
    }
}
#endif
