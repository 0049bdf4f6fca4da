// A 3D capsule along the x axis, or a ball. Its bounding box is drawn, and each fragment casts a ray at the
// shape. Lengths are in the units of view space.
VARYING vec3 local;
flat VARYING vec3 view_center;
flat VARYING vec2 shape; // half length and radius
flat VARYING mat3 frame;

#ifdef VERTEX
void main() {
    tint = colour;
    frame = axes();
    view_center = to_view(center());
    shape = size.xw * scale;
    vec3 normal;
    local = box_corner(vec3(shape.x, 0.0, 0.0) + shape.y, -view_center * frame, normal);
    gl_Position = to_clip(view_center + frame * local);
}
#else
void main() {
    vec3 direction = normalize(view_center * frame + local);
    // A capsule is a ball swept along a segment. The hit on the infinite cylinder gives the position of the
    // ball that the ray hits.
    float radial_length = max(length(direction.yz), 1e-6);
    vec3 radial_direction = vec3(0.0, direction.yz) / radial_length;
    float to_cylinder = cast_at_ball(vec3(0.0, local.yz), radial_direction, shape.y) / radial_length;
    vec3 ball = vec3(clamp(local.x + direction.x * to_cylinder, -shape.x, shape.x), 0.0, 0.0);
    vec3 surface = local + direction * cast_at_ball(local - ball, direction, shape.y);
    vec3 normal = (surface - ball) / shape.y;
    vec3 view_position = view_center + frame * surface;
    gl_FragDepth = to_depth(view_position);
    if (faces == TRANSLUCENT) {
        out_colour = vec4(tint.rgb, 1.0) * (0.12 + 0.6 * pow(max(1.0 + dot(normal, direction), 0.0), 3.0));
    } else {
        // A ball has a dark belt, so that its rotation is visible.
        float belt = shape.x == 0.0 ? 1.0 - smoothstep(0.10, 0.16, abs(normal.x)) : 0.0;
        vec3 albedo = tint.rgb * (1.0 - 0.18 * belt);
        out_colour = vec4(shade_surface(albedo, frame * normal, view_position, 0.3), 1.0);
    }
}
#endif
