// A 3D box.
VARYING vec2 across;
VARYING vec3 seen;
flat VARYING vec3 facing;

#ifdef VERTEX
void main() {
    tint = colour;
    across = quad_corner();
    mat3 frame = axes();
    vec3 middle = to_view(center());
    vec3 normal;
    seen = middle + frame * box_corner(size.xyz * scale, -middle * frame, normal);
    facing = frame * normal;
    bool is_backdrop = dot(facing, to_view(focus) - seen) > 0.0;
    bool is_left_out = faces == (is_backdrop ? PANES : BACKDROPS);
    gl_Position = is_left_out ? vec4(0.0, 0.0, 2.0, 1.0) : to_clip(seen);
}
#else
void main() {
    vec2 to_edge = (1.0 - abs(across)) / fwidth(across);
    float edge = clamp(0.7 * stroke + 0.5 - min(to_edge.x, to_edge.y), 0.0, 1.0);
    if (faces == PANES) {
        pixel = vec4(tint.rgb, 1.0) * mix(0.025, 0.3, edge);
    } else if (faces == SHEER) {
        pixel = vec4(tint.rgb, 1.0) * mix(0.16, 0.9, edge);
    } else if (faces == BACKDROPS) {
        pixel = vec4(lit(tint.rgb * mix(0.46, 0.7, edge), facing, seen, 0.0), 1.0);
    } else {
        pixel = vec4(lit(tint.rgb * mix(1.0, 0.62, edge), facing, seen, 0.0), 1.0);
    }
}
#endif
