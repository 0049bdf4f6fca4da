// A 3D capsule along x, or a ball, found by a ray from the box that holds it. Lengths have the view's scale.
VARYING vec3 local;
flat VARYING vec3 middle;
flat VARYING vec2 shape; // half length and radius
flat VARYING mat3 frame;

#ifdef VERTEX
void main() {
    tint = colour;
    frame = axes();
    middle = to_view(center());
    shape = size.xw * scale;
    vec3 normal;
    local = box_corner(vec3(shape.x, 0.0, 0.0) + shape.y, -middle * frame, normal);
    gl_Position = to_clip(middle + frame * local);
}
#else
void main() {
    vec3 direction = normalize(middle * frame + local);
    // Where the ray meets the endless cylinder tells which ball of the capsule it meets.
    float slant = max(length(direction.yz), 1e-6);
    float to_cylinder = meet_ball(vec3(0.0, local.yz), vec3(0.0, direction.yz) / slant, shape.y) / slant;
    vec3 ball = vec3(clamp(local.x + direction.x * to_cylinder, -shape.x, shape.x), 0.0, 0.0);
    vec3 surface = local + direction * meet_ball(local - ball, direction, shape.y);
    vec3 normal = (surface - ball) / shape.y;
    vec3 seen = middle + frame * surface;
    gl_FragDepth = to_depth(seen);
    if (faces == SHEER) {
        pixel = vec4(tint.rgb, 1.0) * (0.12 + 0.6 * pow(max(1.0 + dot(normal, direction), 0.0), 3.0));
    } else {
        // A ball has a belt, to show it turn.
        float belt = shape.x == 0.0 ? 1.0 - smoothstep(0.10, 0.16, abs(normal.x)) : 0.0;
        pixel = vec4(lit(tint.rgb * (1.0 - 0.18 * belt), frame * normal, seen, 0.3), 1.0);
    }
}
#endif
