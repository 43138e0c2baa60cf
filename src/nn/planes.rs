//! Feature planes, and the layers that treat each channel alone: batch normalisation, ReLU, Mish and global pooling.

use std::f32::consts::{LN_2, LOG2_E};
use std::ops::Range;

use super::model::{Activation, BatchNorm};
use super::simd::{F32x8, LANES, Lanes, ROUNDER};
use crate::grid::Size;

/// Where a board lies in a plane: with a margin all round, and room to the right and below for whole tiles.
#[derive(Clone, Copy)]
pub struct Layout {
    pub size: Size,
    /// The outputs to a side of a 3x3 convolution's tile.
    pub tile: usize,
    pub stride: usize,
    pub length: usize,
}

impl Layout {
    /// With the tile that needs the fewest products.
    pub fn new(size: Size) -> Layout {
        let products = |tile: usize| size.width().div_ceil(tile) * size.height().div_ceil(tile) * (tile + 2).pow(2);
        let tile = if products(3) <= products(4) { 3 } else { 4 };
        let [stride, rows] = [size.width(), size.height()].map(|side| side.next_multiple_of(tile) + 2);
        Layout { size, tile, stride, length: stride * rows }
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> Range<usize> {
        let start = (row + 1) * self.stride + 1;
        start..start + self.size.width()
    }
}

/// One plane for every eight channels, laid out by a [`Layout`].
#[derive(Clone, Default)]
pub struct Planes(pub Vec<F32x8>);

impl Planes {
    /// The first channel, row by row.
    pub fn first_channel(&self, layout: Layout) -> Vec<f32> {
        (0..layout.size.height()).flat_map(|row| &self.0[layout.row(row)]).map(|point| point.0[0]).collect()
    }

    /// The mean and the largest value of each channel.
    pub fn mean_and_max<L: Lanes>(&self, lanes: L, layout: Layout, channels: usize) -> (Vec<f32>, Vec<f32>) {
        let mut means = Vec::with_capacity(channels + LANES);
        let mut largest = Vec::with_capacity(channels + LANES);
        lanes.run(
            #[inline(always)]
            || {
                for plane in self.0.chunks_exact(layout.length).take(channels.div_ceil(LANES)) {
                    // KataGo's maximum starts at -1, which is below all that ReLU and Mish give.
                    let mut sum = lanes.splat(0.0);
                    let mut most = lanes.splat(-1.0);
                    for row in 0..layout.size.height() {
                        for point in &plane[layout.row(row)] {
                            sum = sum + lanes.load(point);
                            most = lanes.max(most, lanes.load(point));
                        }
                    }
                    means.extend(lanes.store(sum / lanes.splat(layout.size.area() as f32)).0);
                    largest.extend(lanes.store(most).0);
                }
            },
        );
        means.truncate(channels);
        largest.truncate(channels);
        (means, largest)
    }

    /// Becomes the batch norm and activation of `sums` plus a bias for each channel, which may be empty. Only the board
    /// is written, so the margins of planes that are filled in no other way stay zero, as a convolution's padding.
    pub fn activate<L: Lanes>(&mut self, lanes: L, layout: Layout, sums: &Planes, norm: &BatchNorm, bias: &[f32]) {
        let mut shift = norm.shift.clone();
        shift.iter_mut().zip(&norm.scale).zip(bias).for_each(|((shift, scale), bias)| *shift += scale * bias);
        let scales = F32x8::packed(&norm.scale);
        let shifts = F32x8::packed(&shift);
        let planes = self.0.chunks_exact_mut(layout.length).zip(sums.0.chunks_exact(layout.length));
        lanes.run(
            #[inline(always)]
            || {
                for ((plane, sums), (scale, shift)) in planes.zip(scales.iter().zip(&shifts)) {
                    let scale = lanes.load(scale);
                    let shift = lanes.load(shift);
                    for row in 0..layout.size.height() {
                        for (point, sum) in plane[layout.row(row)].iter_mut().zip(&sums[layout.row(row)]) {
                            let x = lanes.mul_add(lanes.load(sum), scale, shift);
                            *point = lanes.store(match norm.activation {
                                Activation::Identity => x,
                                Activation::Relu => lanes.max(x, lanes.splat(0.0)),
                                Activation::Mish => mish(lanes, x),
                            });
                        }
                    }
                }
            },
        );
    }
}

/// `x * tanh(ln(1 + e))`, with `e = exp(x)`, is `x * n / (n + 2)` with `n = e * (e + 2)`.
#[inline(always)]
fn mish<L: Lanes>(lanes: L, x: L::Vector) -> L::Vector {
    let one = lanes.splat(1.0);
    let two = lanes.splat(2.0);
    let rounder = lanes.splat(ROUNDER);
    // Beyond these bounds the result is x, or next to nothing.
    let bounded = lanes.min(lanes.max(x, lanes.splat(-30.0)), lanes.splat(20.0));
    let doublings = lanes.scale_add(LOG2_E, bounded, rounder);
    let rest = lanes.scale_add(-LN_2, doublings - rounder, bounded);
    let mut series = lanes.splat(1.0 / 720.0);
    for factorial in [120.0, 24.0, 6.0, 2.0, 1.0] {
        series = lanes.mul_add(series, rest, lanes.splat(1.0 / factorial));
    }
    let e = lanes.mul_add(series, rest, one) * lanes.power_of_two(doublings);
    let n = e * (e + two);
    x * n / (n + two)
}
