// A 3D box with outlined edges. At most three of its faces can face the eye, and only those are drawn.
VARYING vec2 face_position;
VARYING vec3 view_position;
flat VARYING vec3 view_normal;

#ifdef VERTEX
void main() {
    tint = colour;
    face_position = quad_corner();
    mat3 frame = axes();
    vec3 view_center = to_view(center());
    vec3 normal;
    view_position = view_center + frame * box_corner(size.xyz * scale, -view_center * frame, normal);
    view_normal = frame * normal;
    bool is_backdrop = dot(view_normal, to_view(focus) - view_position) > 0.0;
    bool is_culled = faces == (is_backdrop ? GLASS : BACKDROPS);
    gl_Position = is_culled ? vec4(0.0, 0.0, 2.0, 1.0) : to_clip(view_position);
}
#else
void main() {
    vec2 to_edge = (1.0 - abs(face_position)) / fwidth(face_position);
    float edge = clamp(0.7 * line_width + 0.5 - min(to_edge.x, to_edge.y), 0.0, 1.0);
    if (faces == GLASS) {
        out_colour = vec4(tint.rgb, 1.0) * mix(0.025, 0.3, edge);
    } else if (faces == TRANSLUCENT) {
        out_colour = vec4(tint.rgb, 1.0) * mix(0.16, 0.9, edge);
    } else if (faces == BACKDROPS) {
        vec3 albedo = tint.rgb * mix(0.46, 0.7, edge);
        out_colour = vec4(shade_surface(albedo, view_normal, view_position, 0.0), 1.0);
    } else {
        vec3 albedo = tint.rgb * mix(1.0, 0.62, edge);
        out_colour = vec4(shade_surface(albedo, view_normal, view_position, 0.0), 1.0);
    }
}
#endif
