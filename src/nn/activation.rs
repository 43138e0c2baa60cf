//! The activations on vectors, and the exponential that they share with softmax.

use std::f32::consts::{LN_2, LOG2_E};

use super::model::Activation;
use super::simd::{Lanes, ROUNDER};

/// The degrees of [`exp2`]'s polynomial that are right to within a float's rounding, and a 16-bit integer's.
pub const EXACT: usize = 6;
pub const ROUGH: usize = 4;

#[inline(always)]
pub fn activate<L: Lanes>(lanes: L, activation: Activation, x: L::Vector) -> L::Vector {
    match activation {
        Activation::Identity => x,
        Activation::Relu => lanes.max(x, lanes.splat(0.0)),
        Activation::Mish => mish(lanes, x),
        Activation::Silu => silu(lanes, x, EXACT),
    }
}

/// Two to a power from -126 to 127: a whole power, times a Taylor polynomial for the rest.
#[inline(always)]
pub fn exp2<L: Lanes>(lanes: L, x: L::Vector, degree: usize) -> L::Vector {
    const COEFFICIENTS: [f32; EXACT + 1] = {
        let mut coefficients = [1.0; EXACT + 1];
        let mut power = 1;
        while power <= EXACT {
            coefficients[power] = coefficients[power - 1] * LN_2 / power as f32;
            power += 1;
        }
        coefficients
    };
    let whole = x + lanes.splat(ROUNDER);
    let rest = x - (whole - lanes.splat(ROUNDER));
    let mut series = lanes.splat(COEFFICIENTS[degree]);
    for &coefficient in COEFFICIENTS[..degree].iter().rev() {
        series = lanes.mul_add(series, rest, lanes.splat(coefficient));
    }
    series * lanes.power_of_two(whole)
}

/// `e` to the power of `sign * x`. Beyond the bounds, an activation is `x` or next to nothing.
#[inline(always)]
fn bounded_exp<L: Lanes>(lanes: L, sign: f32, x: L::Vector, degree: usize) -> L::Vector {
    let doublings = x * lanes.splat(sign * LOG2_E);
    exp2(lanes, lanes.min(lanes.max(doublings, lanes.splat(-40.0)), lanes.splat(40.0)), degree)
}

#[inline(always)]
pub fn silu<L: Lanes>(lanes: L, x: L::Vector, degree: usize) -> L::Vector {
    x / (lanes.splat(1.0) + bounded_exp(lanes, -1.0, x, degree))
}

/// `x * tanh(ln(1 + e))`, with `e = exp(x)`, is `x * n / (n + 2)` with `n = e * (e + 2)`.
#[inline(always)]
fn mish<L: Lanes>(lanes: L, x: L::Vector) -> L::Vector {
    let two = lanes.splat(2.0);
    let e = bounded_exp(lanes, 1.0, x, EXACT);
    let n = e * (e + two);
    x * n / (n + two)
}
