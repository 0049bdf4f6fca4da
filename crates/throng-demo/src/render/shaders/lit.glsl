// Light on 3D shapes.
uniform float faces;
uniform vec3 focus;

const float BACKDROPS = 1.0;
const float PANES = 2.0;
const float SHEER = 3.0;

#ifndef VERTEX
// The lamp follows the eye, so no side of a scene is dark. The sky stays above.
const vec3 LAMP = vec3(-0.42, 0.66, 0.62);

vec3 lit(vec3 colour, vec3 normal, vec3 seen, float gloss) {
    float sky = 0.5 + 0.5 * dot(normal, turn[1]);
    vec3 light = mix(vec3(0.10, 0.10, 0.14), vec3(0.30, 0.33, 0.40), sky) + 0.80 * max(dot(normal, LAMP), 0.0);
    float glint = pow(max(dot(normal, normalize(LAMP - normalize(seen))), 0.0), 60.0);
    // Squares are near enough to linear light.
    return sqrt(colour * colour * light + gloss * glint);
}

// How far a ray of unit direction goes to meet a ball about the origin. It ends the fragment if it misses.
float meet_ball(vec3 origin, vec3 direction, float radius) {
    float nearest = -dot(origin, direction);
    vec3 miss = origin + direction * nearest;
    float inside = radius * radius - dot(miss, miss);
    if (inside < 0.0) discard;
    return nearest - sqrt(inside);
}
#endif
