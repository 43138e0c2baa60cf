//! Winograd's transform F(5, 3), along one line of a tile. Each part is linear, so its gradient is its transpose.

use crate::vector::{Vector, ZERO};

/// A tile's side: in outputs, and in inputs or places after the transform.
pub const TILE: usize = 5;
pub const SIDE: usize = 7;
pub const PLACES: usize = SIDE * SIDE;
/// Lines are read as polynomials, and evaluated at these, at their negatives and at infinity.
const POINTS: [f32; 3] = [1.0, 2.0, 0.5];

/// The weighted sum of some vectors.
#[inline(always)]
fn mix<const N: usize>(terms: [(f32, Vector); N]) -> Vector {
    let mut sum = terms[0].1.times(terms[0].0);
    for &(factor, vector) in &terms[1..] {
        sum = sum.plus(factor, vector);
    }
    sum
}

/// The values of a polynomial. It transforms a kernel, and the gradient of a tile's outputs.
#[inline(always)]
pub fn evaluate<const N: usize>(line: [Vector; N]) -> [Vector; SIDE] {
    let mut values = [line[N - 1]; SIDE];
    for pair in 0..3 {
        let at = POINTS[pair];
        let mut parts = [line[0], line[1]];
        for power in 2..N {
            parts[power % 2] = parts[power % 2].plus(at.powi(power as i32 & !1), line[power]);
        }
        (values[2 * pair], values[2 * pair + 1]) = (parts[0].plus(at, parts[1]), parts[0].plus(-at, parts[1]));
    }
    values
}

#[inline(always)]
pub fn evaluate_transposed<const N: usize>(values: [Vector; SIDE]) -> [Vector; N] {
    let mut line = [ZERO; N];
    for (power, sum) in line.iter_mut().enumerate() {
        let sign = if power % 2 == 0 { 1.0 } else { -1.0 };
        let term = |pair: usize| (POINTS[pair].powi(power as i32), values[2 * pair].plus(sign, values[2 * pair + 1]));
        *sum = mix([term(0), term(1), term(2)]);
    }
    line[N - 1] = line[N - 1].plus(1.0, values[SIDE - 1]);
    line
}

/// The even coefficients of Lagrange's polynomial for one of the points. The odd ones are these over the point.
const fn lagrange(own: f32, a: f32, b: f32) -> [f32; 3] {
    let scale = 0.5 / ((own * own - a * a) * (own * own - b * b));
    [scale * a * a * b * b, -scale * (a * a + b * b), scale]
}

const LAGRANGE: [[f32; 3]; 3] = {
    let [a, b, c] = POINTS;
    [lagrange(a, b, c), lagrange(b, c, a), lagrange(c, a, b)]
};

/// The even coefficients of the polynomial that is zero at all six points, but for the last, which is 1.
const VANISHING: [f32; 3] = [-1.0, 5.25, -5.25];

/// Transforms a line of a tile's inputs.
#[inline(always)]
pub fn interpolate_transposed(line: [Vector; SIDE]) -> [Vector; SIDE] {
    let [a, b, c] = VANISHING;
    let mut places = [mix([(1.0, line[6]), (a, line[0]), (b, line[2]), (c, line[4])]); SIDE];
    for pair in 0..3 {
        let ([a, b, c], at) = (LAGRANGE[pair], POINTS[pair]);
        let even = mix([(a, line[0]), (b, line[2]), (c, line[4])]);
        let odd = mix([(a / at, line[1]), (b / at, line[3]), (c / at, line[5])]);
        (places[2 * pair], places[2 * pair + 1]) = (even.plus(1.0, odd), even.plus(-1.0, odd));
    }
    places
}

#[inline(always)]
pub fn interpolate(places: [Vector; SIDE]) -> [Vector; SIDE] {
    let mut line = [places[SIDE - 1]; SIDE];
    for term in 0..3 {
        let even = |pair: usize| (LAGRANGE[pair][term], places[2 * pair].plus(1.0, places[2 * pair + 1]));
        let odd =
            |pair: usize| (LAGRANGE[pair][term] / POINTS[pair], places[2 * pair].plus(-1.0, places[2 * pair + 1]));
        line[2 * term] = mix([even(0), even(1), even(2), (VANISHING[term], places[SIDE - 1])]);
        line[2 * term + 1] = mix([odd(0), odd(1), odd(2)]);
    }
    line
}

/// Applies a transform along the rows of a square of one side, and then down its columns, to give one of another.
/// As a function it would be given the transform by a call that is not inlined, which triples its time.
macro_rules! transform {
    ($line:ident, $from_side:expr => $to_side:expr, |$row:ident, $column:ident| $read:expr, |$result:ident| $write:expr) => {{
        let mut columns = [[ZERO; $from_side]; $to_side];
        for $row in 0..$from_side {
            let mut line = [ZERO; $from_side];
            for $column in 0..$from_side {
                line[$column] = $read;
            }
            let line: [Vector; $to_side] = $line(line);
            for column in 0..$to_side {
                columns[column][$row] = line[column];
            }
        }
        for $column in 0..$to_side {
            let line: [Vector; $to_side] = $line(columns[$column]);
            for $row in 0..$to_side {
                let $result = line[$row];
                $write;
            }
        }
    }};
}
pub(crate) use transform;
