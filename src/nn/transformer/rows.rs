//! The left side of a matrix product, normalised and quantised on its way in, and the product itself.

use super::matrix::{Matrix, Part};
use super::weights::{Packed, Packer, Weights};
use crate::nn::convolution::at_least;
use crate::nn::gemm::{Gemm, PANEL, Panel};
use crate::nn::inner_product::{Corrections, LARGEST, TILE, row_correction};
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
    words: Vec<F32x8>,
    order: Order,
    count: usize,
    slabs: usize,
    /// What each row's products must be multiplied by.
    scales: Vec<f32>,
    corrections: Vec<f32>,
    /// Eight rows on their way in, which stay in the first-level cache.
    staged: Matrix,
}

/// Where the words of a row lie: by tile for Winograd's inner product, and otherwise by slab.
#[derive(Clone, Copy, Default)]
struct Order {
    is_tiled: bool,
    tile_step: usize,
    slab_step: usize,
}

impl Order {
    fn new(is_tiled: bool, rows: usize, slabs: usize) -> Order {
        // An odd distance between slabs keeps a row from falling into one set of the cache.
        let (tile_step, slab_step) = if is_tiled { (slabs * TILE, TILE) } else { (TILE, rows + 1) };
        Order { is_tiled, tile_step, slab_step }
    }

    #[inline(always)]
    fn place(self, row: usize, slab: usize) -> usize {
        row / TILE * self.tile_step + slab * self.slab_step + row % TILE
    }
}

type Group<'a> = [&'a [Panel]; LANES];

impl Rows {
    pub fn fill<L: Lanes, const QUANTISED: bool>(&mut self, lanes: L, part: Part, divisor: Divisor) -> &Rows {
        self.shape(part.rows, part.panels, QUANTISED, lanes);
        lanes.run(
            #[inline(always)]
            || {
                for first in (0..part.rows).step_by(LANES) {
                    self.fill_group::<L, QUANTISED>(lanes, first, group(part, first), divisor);
                }
            },
        );
        self
    }

    /// The same for so many rows and panels that no matrix holds: `make` writes the row that it is asked for.
    pub fn fill_with<L: Lanes, const QUANTISED: bool>(
        &mut self,
        lanes: L,
        (rows, panels): (usize, usize),
        divisor: Divisor,
        mut make: impl FnMut(usize, &mut [F32x8]),
    ) {
        self.shape(rows, panels, QUANTISED, lanes);
        let mut staged = std::mem::take(&mut self.staged);
        staged.shaped(LANES, panels);
        lanes.run(
            #[inline(always)]
            || {
                for first in (0..rows).step_by(LANES) {
                    let count = LANES.min(rows - first);
                    for row in 0..count {
                        make(first + row, staged.row_mut(row).as_flattened_mut());
                    }
                    self.fill_group::<L, QUANTISED>(lanes, first, group(staged.some_rows(0..count), 0), divisor);
                }
            },
        );
        self.staged = staged;
    }

    fn shape(&mut self, rows: usize, panels: usize, quantised: bool, lanes: impl Lanes) {
        (self.count, self.slabs) = (rows, if quantised { panels } else { 2 * panels });
        let rows = rows.next_multiple_of(PANEL);
        self.order = Order::new(quantised && lanes.prefers_additions(), rows, self.slabs);
        at_least(&mut self.words, (rows + 1) * self.slabs);
        at_least(&mut self.scales, rows);
        at_least(&mut self.corrections, rows);
    }

    /// Fills eight rows from `first` on, which share the slow roots and divisions.
    #[inline(always)]
    fn fill_group<L: Lanes, const QUANTISED: bool>(&mut self, lanes: L, first: usize, group: Group, divisor: Divisor) {
        let squares = totals::<L, true>(lanes, group);
        let divisors = match divisor {
            Divisor::One => lanes.splat(1.0),
            Divisor::Rms(epsilon, width) => {
                lanes.sqrt(lanes.scale_add(1.0 / width as f32, squares, lanes.splat(epsilon)))
            }
            Divisor::Sum => totals::<L, false>(lanes, group),
        };
        let units = if QUANTISED { lanes.sqrt(squares) * lanes.splat(1.0 / LARGEST) } else { divisors };
        self.scales[first..][..LANES].copy_from_slice(&lanes.store(units / divisors).0);
        let factors = lanes.store(lanes.splat(1.0) / units).0;
        let (order, words) = (self.order, &mut self.words[self.order.place(first, 0)..]);
        if QUANTISED {
            self.corrections[first..][..LANES].copy_from_slice(&quantise(lanes, group, &factors, words, order));
        } else {
            for (row, factor) in factors.into_iter().enumerate() {
                for (slab, x) in group[row].as_flattened().iter().enumerate() {
                    words[order.place(row, slab)] = lanes.store(lanes.load(x) * lanes.splat(factor));
                }
            }
        }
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
        let (rows, stride, row_scales) = (&self.words[..], self.order.slab_step, &self.scales[..self.count]);
        lanes.run(
            #[inline(always)]
            || {
                for (panel, (scales, columns, slabs)) in weights.panels().enumerate() {
                    let gemm = Gemm { rows, stride, row_scales, slabs, scales };
                    if QUANTISED && self.order.is_tiled {
                        let corrections = Corrections { rows: &self.corrections[..self.count], columns };
                        corrections.write(lanes, &gemm, &mut out[panel..], step);
                    } else {
                        lanes.write_gemm::<QUANTISED>(&gemm, &mut out[panel..], step);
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
            for slab in 0..self.slabs {
                let mut words = [[0.0; PANEL]; LANES];
                for (output, row) in (panel * PANEL..self.count).take(PANEL).enumerate() {
                    let row = self.words[self.order.place(row, slab)];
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
    order: Order,
) -> [f32; LANES] {
    let mut products = [lanes.splat(0.0); LANES];
    for slab in 0..group[0].len() {
        let words = &mut words[order.place(0, slab)..][..order.tile_step + TILE];
        for row in 0..LANES {
            let [low, high] = &group[row][slab];
            let low = lanes.scale_add(factors[row], lanes.load(low), lanes.splat(ROUNDER));
            let high = lanes.scale_add(factors[row], lanes.load(high), lanes.splat(ROUNDER));
            let pairs = lanes.pair(low, high);
            products[row] = lanes.add_pair_products(pairs, lanes.swap_neighbours(pairs), products[row]);
            words[order.place(row, 0)] = lanes.store(pairs);
        }
    }
    let mut corrections = [0.0; LANES];
    for (correction, products) in corrections.iter_mut().zip(products) {
        *correction = row_correction(lanes.store(products));
    }
    corrections
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::nn::simd::Portable;
    use crate::random::Random;

    fn assert_quantised_products_are_near(lanes: impl Lanes) {
        let mut random = Random::new(1);
        let mut filled = |rows: usize, panels: usize| {
            let mut matrix = Matrix::default();
            let numbers = matrix.shaped(rows, panels).rows_mut(0..rows).iter_mut().flat_map(|x| &mut x.0);
            numbers.for_each(|x| *x = random.below(201) as f32 / 100.0 - 1.0);
            matrix
        };
        for count in [1, 6, 16, 19] {
            let (left, right) = (filled(count, 3), filled(PANEL, 3));
            let (mut rows, mut packer, mut product) = (Rows::default(), Packer::default(), Matrix::default());
            let weights =
                rows.fill::<_, true>(lanes, right.some_rows(0..PANEL), Divisor::One).pack_transposed(&mut packer);
            rows.fill::<_, true>(lanes, left.some_rows(0..count), Divisor::One);
            rows.product::<_, true>(lanes, weights.within(packer.words()), &mut product);
            let numbers = |matrix: &Matrix, row| bytemuck::cast_slice::<_, f32>(matrix.row(row)).to_vec();
            for row in 0..count {
                for (output, found) in numbers(&product, row).into_iter().enumerate() {
                    let exact: f32 = numbers(&left, row).iter().zip(numbers(&right, output)).map(|(a, b)| a * b).sum();
                    assert!((found - exact).abs() < 0.003, "{found} for {exact}");
                }
            }
        }
    }

    /// The portable lanes take the order that AVX-512 takes.
    #[test]
    fn both_orders_of_the_words_give_the_product() {
        assert_quantised_products_are_near(Portable);
        #[cfg(target_arch = "x86_64")]
        {
            use crate::platform::{Feature, Simd};
            crate::nn::simd::Avx2::within(Simd::up_to(Feature::Avx2))
                .into_iter()
                .for_each(assert_quantised_products_are_near);
        }
    }
}
