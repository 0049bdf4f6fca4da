// What the shaders of 3D shapes share: lighting and ray casts.
uniform float faces;
uniform vec3 focus;

// The values of `faces`, which must match `Faces` in render/mod.rs.
const float BACKDROPS = 1.0;
const float GLASS = 2.0;
const float TRANSLUCENT = 3.0;

#ifndef VERTEX
// The light's direction is fixed in view space, so no side of a scene is dark. The ambient light comes from
// above in world space.
const vec3 LIGHT_DIRECTION = vec3(-0.42, 0.66, 0.62);

vec3 shade_surface(vec3 colour, vec3 normal, vec3 view_position, float gloss) {
    float sky = 0.5 + 0.5 * dot(normal, view_rotation[1]);
    vec3 ambient = mix(vec3(0.10, 0.10, 0.14), vec3(0.30, 0.33, 0.40), sky);
    vec3 light = ambient + 0.80 * max(dot(normal, LIGHT_DIRECTION), 0.0);
    float specular = pow(max(dot(normal, normalize(LIGHT_DIRECTION - normalize(view_position))), 0.0), 60.0);
    // Squaring a colour is close enough to converting it to linear light.
    return sqrt(colour * colour * light + gloss * specular);
}

// The distance along a ray of unit direction to a ball at the origin. Discards the fragment if the ray
// misses.
float cast_at_ball(vec3 origin, vec3 direction, float radius) {
    float to_closest = -dot(origin, direction);
    vec3 closest_point = origin + direction * to_closest;
    float half_chord_squared = radius * radius - dot(closest_point, closest_point);
    if (half_chord_squared < 0.0) discard;
    return to_closest - sqrt(half_chord_squared);
}
#endif
