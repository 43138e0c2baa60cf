//! The left side of a matrix product, normalised and quantised on its way in, and the product itself.

use super::matrix::{Matrix, Part};
use super::weights::{Packed, Packer, Weights};
use crate::nn::convolution::at_least;
use crate::nn::gemm::{Gemm, PANEL, Panel};
use crate::nn::inner_product::{Corrections, LARGEST, row_correction};
use crate::nn::simd::{F32x8, LANES, Lanes, ROUNDER};

/// What each row is divided by.
#[derive(Clone, Copy)]
pub enum Divisor {
    One,
    /// The root of this epsilon plus its mean square over so many channels.
    Rms(f32, usize),
    Sum,
}

/// Rows are taken eight at a time, and the last one is repeated to make up the number.
#[derive(Default)]
pub struct Rows {
    /// By slab and row.
    words: Vec<F32x8>,
    count: usize,
    slabs: usize,
    /// What each row was multiplied by, and what its products must be.
    factors: Vec<f32>,
    scales: Vec<f32>,
    corrections: Vec<f32>,
}

type Group<'a> = [&'a [Panel]; LANES];

impl Rows {
    /// An odd distance between slabs keeps a row from falling into one set of the cache.
    fn stride(&self) -> usize {
        self.count.next_multiple_of(LANES) + 1
    }

    pub fn fill<L: Lanes, const QUANTISED: bool>(&mut self, lanes: L, part: Part, divisor: Divisor) -> &Rows {
        (self.count, self.slabs) = (part.rows, part.panels * if QUANTISED { 1 } else { 2 });
        let stride = self.stride();
        let words = at_least(&mut self.words, stride * self.slabs);
        let [factors, scales, corrections] = [&mut self.factors, &mut self.scales, &mut self.corrections]
            .map(|numbers| at_least(numbers, part.rows.next_multiple_of(PANEL)).as_chunks_mut::<LANES>().0);
        let firsts = (0..part.rows).step_by(LANES);
        lanes.run(
            #[inline(always)]
            || {
                // Roots and divisions take long to finish, so all are begun before any is needed.
                for ((first, factors), scales) in firsts.clone().zip(factors.iter_mut()).zip(scales) {
                    let squares = totals::<L, true>(lanes, group(part, first));
                    let divisors = match divisor {
                        Divisor::One => lanes.splat(1.0),
                        Divisor::Rms(epsilon, width) => {
                            lanes.sqrt(lanes.scale_add(1.0 / width as f32, squares, lanes.splat(epsilon)))
                        }
                        Divisor::Sum => totals::<L, false>(lanes, group(part, first)),
                    };
                    let units = if QUANTISED { lanes.sqrt(squares) * lanes.splat(1.0 / LARGEST) } else { divisors };
                    *factors = lanes.store(lanes.splat(1.0) / units).0;
                    *scales = lanes.store(units / divisors).0;
                }
                for ((first, factors), corrections) in firsts.zip(factors.iter()).zip(corrections) {
                    let (group, words) = (group(part, first), &mut words[first..]);
                    if QUANTISED {
                        *corrections = quantise(lanes, group, factors, words, stride);
                    } else {
                        for (offset, (row, &factor)) in group.iter().zip(factors).enumerate() {
                            for (slab, x) in row.as_flattened().iter().enumerate() {
                                words[slab * stride + offset] = lanes.store(lanes.load(x) * lanes.splat(factor));
                            }
                        }
                    }
                }
            },
        );
        self
    }

    /// Writes the product to `out`, from this row and panel on.
    pub fn multiply<L: Lanes, const QUANTISED: bool>(
        &self,
        lanes: L,
        weights: Packed,
        out: &mut Matrix,
        (row, panel): (usize, usize),
    ) {
        let (out, step) = out.tail_mut(row, panel);
        let (rows, stride, row_scales) = (&self.words[..], self.stride(), &self.scales[..self.count]);
        lanes.run(
            #[inline(always)]
            || {
                for (panel, (scales, columns, slabs)) in weights.panels().enumerate() {
                    let gemm = Gemm { rows, stride, row_scales, slabs, scales };
                    if QUANTISED {
                        let corrections = Corrections { rows: &self.corrections[..self.count], columns };
                        lanes.write_corrected_gemm(&gemm, &corrections, &mut out[panel..], step);
                    } else {
                        lanes.write_gemm::<false>(&gemm, &mut out[panel..], step);
                    }
                }
            },
        );
    }

    /// Makes `out` the product, and nothing else.
    pub fn product<'a, L: Lanes, const QUANTISED: bool>(
        &self,
        lanes: L,
        weights: Packed,
        out: &'a mut Matrix,
    ) -> &'a mut Matrix {
        self.multiply::<L, QUANTISED>(lanes, weights, out.shaped(self.count, weights.panels), (0, 0));
        out
    }

    /// Weights with an output for each row. The outputs that fill the last panel up mean nothing.
    pub fn pack_transposed(&self, packer: &mut Packer) -> Weights {
        packer.ready_made(self.count.div_ceil(PANEL), |panel, packed| {
            for numbers in [&self.scales, &self.corrections] {
                packed.push(bytemuck::cast(numbers.as_chunks::<PANEL>().0[panel]));
            }
            for rows in self.words.chunks(self.stride()).take(self.slabs) {
                let mut words = [[0.0; PANEL]; LANES];
                for (output, row) in rows[panel * PANEL..self.count].iter().take(PANEL).enumerate() {
                    words.iter_mut().zip(row.0).for_each(|(words, word)| words[output] = word);
                }
                packed.extend(words.map(bytemuck::cast::<_, Panel>));
            }
        })
    }
}

#[inline(always)]
fn group(part: Part<'_>, first: usize) -> Group<'_> {
    let mut group: Group = [&[]; LANES];
    for (offset, row) in group.iter_mut().enumerate() {
        *row = part.row((first + offset).min(part.rows - 1));
    }
    group
}

/// For each row, the sum of its numbers or of their squares. It is never quite zero.
#[inline(always)]
fn totals<L: Lanes, const SQUARES: bool>(lanes: L, group: Group) -> L::Vector {
    let mut sums = [lanes.splat(1e-20); LANES];
    for panel in 0..group[0].len() {
        for (sum, row) in sums.iter_mut().zip(group) {
            for x in &row[panel] {
                let x = lanes.load(x);
                *sum = if SQUARES { lanes.mul_add(x, x, *sum) } else { x + *sum };
            }
        }
    }
    lanes.totals(sums)
}

/// Writes each row times its factor, as pairs of integers. Returns their corrections.
#[inline(always)]
fn quantise<L: Lanes>(
    lanes: L,
    group: Group,
    factors: &[f32; LANES],
    words: &mut [F32x8],
    stride: usize,
) -> [f32; LANES] {
    let mut products = [lanes.splat(0.0); LANES];
    for slab in 0..group[0].len() {
        let words = &mut words[slab * stride..][..LANES];
        for row in 0..LANES {
            let [low, high] = &group[row][slab];
            let low = lanes.scale_add(factors[row], lanes.load(low), lanes.splat(ROUNDER));
            let high = lanes.scale_add(factors[row], lanes.load(high), lanes.splat(ROUNDER));
            let pairs = lanes.pair(low, high);
            products[row] = lanes.add_pair_products(pairs, lanes.swap_neighbours(pairs), products[row]);
            words[row] = lanes.store(pairs);
        }
    }
    let mut corrections = [0.0; LANES];
    for (correction, products) in corrections.iter_mut().zip(products) {
        *correction = row_correction(lanes.store(products));
    }
    corrections
}
