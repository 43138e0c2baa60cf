//! Winograd's minimal filtering for convolution (Lavin and Gray, 2016), along one line of a tile.
//!
//! A line of `N` inputs and a kernel of three are read as polynomials, and evaluated at `N - 1` points and at
//! infinity. `N` products then give `N - 2` outputs. Along rows and then columns, 36 products do the work of 144.

use std::f32::consts::{FRAC_1_SQRT_2 as A, SQRT_2 as B};

use super::simd::Lanes;

/// A tile with `N` inputs to a side.
pub trait Transform<const N: usize> {
    /// Its outputs to a side.
    const OUTPUTS: usize;

    fn kernel(taps: &[f32]) -> [f32; N];
    fn input<L: Lanes>(lanes: L, line: [L::Vector; N]) -> [L::Vector; N];
    /// Only the first `OUTPUTS` of the result mean anything.
    fn output<L: Lanes>(lanes: L, products: [L::Vector; N]) -> [L::Vector; N];
}

pub struct Tile;

/// The kernel's value at each point, over the product of that point's distances from the others.
fn evaluated<const N: usize>(taps: &[f32], points: &[f32]) -> [f32; N] {
    let mut values = [taps[2]; N];
    for (value, &at) in values.iter_mut().zip(points) {
        let distances: f32 = points.iter().filter(|&&other| other != at).map(|other| at - other).product();
        *value = (taps[0] + at * (taps[1] + at * taps[2])) / distances;
    }
    values
}

/// A 1x1 convolution needs no transform.
impl Transform<1> for Tile {
    const OUTPUTS: usize = 1;

    fn kernel(taps: &[f32]) -> [f32; 1] {
        [taps[0]]
    }

    #[inline(always)]
    fn input<L: Lanes>(_: L, line: [L::Vector; 1]) -> [L::Vector; 1] {
        line
    }

    #[inline(always)]
    fn output<L: Lanes>(_: L, products: [L::Vector; 1]) -> [L::Vector; 1] {
        products
    }
}

/// Three outputs, which tile 9x9 exactly.
impl Transform<5> for Tile {
    const OUTPUTS: usize = 3;

    fn kernel(taps: &[f32]) -> [f32; 5] {
        evaluated(taps, &[0.0, 1.0, -1.0, 2.0])
    }

    #[inline(always)]
    fn input<L: Lanes>(lanes: L, [d0, d1, d2, d3, d4]: [L::Vector; 5]) -> [L::Vector; 5] {
        let odd = d3 - d1;
        [
            lanes.scale_add(2.0, d0 - d2, odd),
            lanes.scale_add(-2.0, d1, d3 - d2),
            lanes.scale_add(2.0, d1 - d2, d3 - d2),
            odd,
            lanes.scale_add(-2.0, odd, d4 - d2),
        ]
    }

    #[inline(always)]
    fn output<L: Lanes>(lanes: L, [m0, m1, m2, m3, m4]: [L::Vector; 5]) -> [L::Vector; 5] {
        let even = m1 + m2;
        [m0 + m3 + even, lanes.scale_add(2.0, m3, m1 - m2), lanes.scale_add(4.0, m3, even + m4), m3, m4]
    }
}

/// Four outputs. These points magnify rounding errors half as much as the usual 1 and 2.
impl Transform<6> for Tile {
    const OUTPUTS: usize = 4;

    fn kernel(taps: &[f32]) -> [f32; 6] {
        evaluated(taps, &[0.0, A, -A, B, -B])
    }

    #[inline(always)]
    fn input<L: Lanes>(lanes: L, [d0, d1, d2, d3, d4, d5]: [L::Vector; 6]) -> [L::Vector; 6] {
        let (even_a, odd_a) = (lanes.scale_add(-2.0, d2, d4), lanes.scale_add(-2.0, d1, d3));
        let (even_b, odd_b) = (lanes.scale_add(-0.5, d2, d4), lanes.scale_add(-0.5, d1, d3));
        [
            lanes.scale_add(-2.5, d2, d0 + d4),
            lanes.scale_add(A, odd_a, even_a),
            lanes.scale_add(-A, odd_a, even_a),
            lanes.scale_add(B, odd_b, even_b),
            lanes.scale_add(-B, odd_b, even_b),
            lanes.scale_add(-2.5, d3, d1 + d5),
        ]
    }

    #[inline(always)]
    fn output<L: Lanes>(lanes: L, [m0, m1, m2, m3, m4, m5]: [L::Vector; 6]) -> [L::Vector; 6] {
        let (even_a, odd_a, even_b, odd_b) = (m1 + m2, m1 - m2, m3 + m4, m3 - m4);
        [
            m0 + even_a + even_b,
            lanes.scale_add(A, odd_a, lanes.splat(B) * odd_b),
            lanes.scale_add(0.5, even_a, even_b + even_b),
            lanes.scale_add(A * 0.5, odd_a, lanes.scale_add(B * 2.0, odd_b, m5)),
            m4,
            m5,
        ]
    }
}
