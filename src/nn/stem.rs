//! The stem, or input convolution. Its inputs are sparse ones and zeros, so it adds weights up instead of multiplying.

use super::model::{Convolution, PLANES};
use super::planes::{Layout, Planes};
use super::simd::{F32x8, LANES, Lanes};

pub struct Stem {
    side: usize,
    /// By plane of the output, input, row and column. The kernel is turned round, to be stamped on an input's point.
    stamps: Vec<F32x8>,
    /// What the input that marks the board gives, which is always the same.
    empty_board: Planes,
}

impl Stem {
    pub fn new<L: Lanes>(lanes: L, convolution: &Convolution, layout: Layout) -> Stem {
        let side = convolution.side;
        let planes = convolution.outputs.div_ceil(LANES);
        let mut stamps = vec![F32x8::default(); planes * PLANES * side * side];
        for input in 0..PLANES {
            for tap in 0..side * side {
                let weights = F32x8::packed(convolution.tap(side - 1 - tap / side, side - 1 - tap % side, input));
                for (plane, weights) in weights.into_iter().enumerate() {
                    stamps[(plane * PLANES + input) * side * side + tap] = weights;
                }
            }
        }
        let mut sums = Planes(vec![F32x8::default(); planes * layout.length]);
        let mut stem = Stem { side, stamps, empty_board: sums.clone() };
        stem.stamp(lanes, layout, &vec![1; layout.size.area()], 1, &vec![0.0; convolution.outputs], &mut sums);
        stem.empty_board = sums;
        stem
    }

    /// Sets `sums` to the layer's output, plus a bias for each channel.
    pub fn run<L: Lanes>(&self, lanes: L, layout: Layout, points: &[u32], bias: &[f32], sums: &mut Planes) {
        self.stamp(lanes, layout, points, (1 << PLANES) - 2, bias, sums);
    }

    fn stamp<L: Lanes>(&self, lanes: L, layout: Layout, points: &[u32], wanted: u32, bias: &[f32], sums: &mut Planes) {
        let side = self.side;
        let (width, height) = (layout.size.width(), layout.size.height());
        // For each row of each stamp, as far as it is on the board: where it goes, where it is, and its length.
        let mut strokes = Vec::with_capacity(side * points.len());
        for (index, &point) in points.iter().enumerate() {
            let (row, column) = (index / width, index % width);
            let reach = side / 2;
            let (left, right) = (column.saturating_sub(reach), (column + reach + 1).min(width));
            let mut inputs = point & wanted;
            while inputs != 0 {
                let stamp = inputs.trailing_zeros() as usize * side * side + left + reach - column;
                for to in row.saturating_sub(reach)..(row + reach + 1).min(height) {
                    strokes.push((layout.row(to).start + left, stamp + (to + reach - row) * side, right - left));
                }
                inputs &= inputs - 1;
            }
        }
        let bias = F32x8::packed(bias);
        let planes = sums.0.chunks_exact_mut(layout.length).zip(self.empty_board.0.chunks_exact(layout.length));
        lanes.run(
            #[inline(always)]
            || {
                for ((plane, empty), (stamps, bias)) in
                    planes.zip(self.stamps.chunks_exact(PLANES * side * side).zip(&bias))
                {
                    for (sum, empty) in plane.iter_mut().zip(empty) {
                        *sum = lanes.store(lanes.load(empty) + lanes.load(bias));
                    }
                    for &(to, from, length) in &strokes {
                        for (sum, weight) in plane[to..][..length].iter_mut().zip(&stamps[from..][..length]) {
                            *sum = lanes.store(lanes.load(sum) + lanes.load(weight));
                        }
                    }
                }
            },
        );
    }
}
