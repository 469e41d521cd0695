// The preview draws these set operations with the stencil and depth buffers.
difference() {
    intersection() {
        cube(30, center = true);
        sphere(20, $fn = 48);
    }
    for (turn = [[0, 0, 0], [90, 0, 0], [0, 90, 0]]) rotate(turn) cylinder(h = 50, r = 8, center = true, $fn = 32);
}
color("steelblue", 0.5) translate([0, 0, -20]) cylinder(h = 3, r = 28, $fn = 48);
