//! A ReLU and a convolution, with their gradients, for fitting on a processor. `layers.py` compiles and calls it.
//!
//! PyTorch multiplies directly. Winograd's transform F(5, 3) needs 49 products for a tile of 25 points in place of 225,
//! and tiles of five waste little on 9x9, 13x13 and 19x19. Channels come last in every array, in multiples of 16.

mod arrays;
mod gemm;
mod pointwise;
mod transforms;
mod vector;

use std::array::from_fn;
use std::cell::RefCell;
use std::ops::Range;

use arrays::{Array, Shape};
use gemm::{Matrix, Prefetcher, multiply};
use transforms::*;
use vector::{LANES, Vector, ZERO, floats};

/// Boards are taken together until they have this many tiles, so that the weights are read less often.
const ROWS: usize = 48;

/// The points around a tile, or `None` beyond the board. The tile itself lies one step inside.
type Surroundings = [[Option<usize>; SIDE]; SIDE];

impl Shape {
    /// Python counts the inputs and outputs in channels.
    fn in_vectors(self) -> Shape {
        Shape { inputs: self.inputs / LANES, outputs: self.outputs / LANES, ..self }
    }

    fn tiles(self) -> Vec<Surroundings> {
        let along = |side: usize, corner: usize, step: usize| (corner + step).checked_sub(1).filter(|&at| at < side);
        let corners =
            (0..self.height).step_by(TILE).flat_map(|top| (0..self.width).step_by(TILE).map(move |left| (top, left)));
        let point = |top, left, row, column| {
            Some(along(self.height, top, row)? * self.width + along(self.width, left, column)?)
        };
        corners.map(|(top, left)| from_fn(|row| from_fn(|column| point(top, left, row, column)))).collect()
    }
}

/// The transforms of some tiles or kernels: by place, tile and vector of channels.
#[derive(Default)]
struct Places {
    vectors: Vec<Vector>,
    stride: usize,
}

impl Places {
    /// An odd stride keeps places from sharing a set of the cache.
    fn prepare(&mut self, length: usize) {
        self.stride = length | 1;
        self.vectors.resize(self.vectors.len().max(PLACES * self.stride), ZERO);
    }

    fn place(&mut self, place: usize, length: usize) -> &mut [Vector] {
        &mut self.vectors[place * self.stride..][..length]
    }

    /// The same vector of every place, by row and column.
    #[inline(always)]
    fn square(&mut self, index: usize) -> Square<'_> {
        assert!(index < self.stride && PLACES * self.stride <= self.vectors.len());
        Square { vectors: &mut self.vectors[index..], stride: self.stride }
    }

    /// The weights are by tap.
    fn set_kernels(&mut self, weights: &[Vector]) {
        let matrix = weights.len() / 9;
        self.prepare(matrix);
        for index in 0..matrix {
            let mut square = self.square(index);
            transform!(evaluate, 3 => SIDE, |row, column| weights[(3 * row + column) * matrix + index], |x| {
                *square.at(row, column) = x
            });
        }
    }
}

struct Square<'a> {
    vectors: &'a mut [Vector],
    stride: usize,
}

impl Square<'_> {
    #[inline(always)]
    fn at(&mut self, row: usize, column: usize) -> &mut Vector {
        assert!(row < SIDE && column < SIDE);
        // SAFETY: `Places::square` has checked that the last place is there.
        unsafe { self.vectors.get_unchecked_mut((row * SIDE + column) * self.stride) }
    }
}

/// Some boards that are taken together.
struct Group<'a> {
    boards: Range<usize>,
    area: usize,
    tiles: &'a [Surroundings],
}

impl Group<'_> {
    fn all(shape: Shape, tiles: &[Surroundings]) -> impl Iterator<Item = Group<'_>> {
        let (count, area) = (ROWS.div_ceil(tiles.len()), shape.height * shape.width);
        let boards = move |first: usize| first..shape.boards.min(first + count);
        (0..shape.boards).step_by(count).map(move |first| Group { boards: boards(first), area, tiles })
    }

    fn rows(&self) -> usize {
        self.boards.len() * self.tiles.len()
    }

    /// Where it lies in an array of so many vectors of channels.
    fn span(&self, channels: usize) -> Range<usize> {
        self.boards.start * self.area * channels..self.boards.end * self.area * channels
    }

    /// What the next group has of an array.
    fn next<'a>(&self, array: &'a [Vector], channels: usize) -> &'a [Vector] {
        let rest = array.get(self.span(channels).end..).unwrap_or_default();
        &rest[..rest.len().min(self.span(channels).len())]
    }

    /// Calls `work` for each tile and vector of channels, with its square of `places`, and where point 0 has that vector.
    #[inline(always)]
    fn each(&self, places: &mut Places, channels: usize, mut work: impl FnMut(Square, &Surroundings, usize)) {
        places.prepare(self.rows() * channels);
        for (number, board) in self.boards.clone().enumerate() {
            for (row, tile) in (number * self.tiles.len()..).zip(self.tiles) {
                for channel in 0..channels {
                    work(places.square(row * channels + channel), tile, board * self.area * channels + channel);
                }
            }
        }
    }

    fn gather_input(&self, x: &[Vector], channels: usize, places: &mut Places) {
        self.each(places, channels, |mut square, tile, first| {
            let active = |point: usize| x[first + point * channels].gated(x[first + point * channels]);
            transform!(interpolate_transposed, SIDE => SIDE, |row, column| tile[row][column].map_or(ZERO, active), |x| {
                *square.at(row, column) = x
            })
        });
    }
}

#[derive(Default)]
struct Workspace {
    input: Places,
    output: Places,
    kernels: Places,
    kernel_gradient: Places,
}

thread_local!(static WORKSPACE: RefCell<Workspace> = RefCell::default());

fn run_forward(shape: Shape, [x, weights, bias, skip]: [&[Vector]; 4], y: &mut [Vector], work: &mut Workspace) {
    let Workspace { input, output, kernels, .. } = work;
    let Shape { inputs, outputs, .. } = shape;
    kernels.set_kernels(weights);
    for group in Group::all(shape, &shape.tiles()) {
        let rows = group.rows();
        group.gather_input(x, inputs, input);
        output.prepare(rows * outputs);
        let (now, skipped) = (&y[group.span(outputs)], skip.get(group.span(outputs)).unwrap_or_default());
        let mut ahead = Prefetcher::new([group.next(x, inputs), now, skipped]);
        for place in 0..PLACES {
            let left = Matrix { numbers: floats(input.place(place, rows * inputs)), down: LANES * inputs, across: 1 };
            let right = kernels.place(place, LANES * inputs * outputs);
            multiply::<false>(left, right, output.place(place, rows * outputs), outputs, &mut ahead);
        }
        group.each(output, outputs, |mut square, tile, first| {
            let bias = bias[first % outputs];
            transform!(evaluate_transposed, SIDE => TILE, |row, column| *square.at(row, column), |sum| {
                if let Some(index) = tile[row + 1][column + 1].map(|point| first + point * outputs) {
                    y[index] = sum.plus(1.0, bias).plus(1.0, *skip.get(index).unwrap_or(&ZERO));
                }
            })
        });
    }
}

fn run_backward(shape: Shape, [x, turned, dy]: [&[Vector]; 3], gradients: [&mut [Vector]; 3], work: &mut Workspace) {
    let Workspace { input, output, kernels, kernel_gradient } = work;
    let [dx, dweights, dbias] = gradients;
    let Shape { inputs, outputs, .. } = shape;
    let matrix = LANES * inputs * outputs;
    kernels.set_kernels(turned);
    kernel_gradient.vectors.clear();
    kernel_gradient.prepare(matrix);
    dbias.fill(ZERO);
    for group in Group::all(shape, &shape.tiles()) {
        let rows = group.rows();
        group.gather_input(x, inputs, input);
        group.each(output, outputs, |mut square, tile, first| {
            let at = |point: usize| dy[first + point * outputs];
            transform!(evaluate, TILE => SIDE, |row, column| tile[row + 1][column + 1].map_or(ZERO, at), |x| {
                *square.at(row, column) = x
            });
            // A polynomial's value at 1 is the sum of its coefficients.
            dbias[first % outputs] = dbias[first % outputs].plus(1.0, *square.at(0, 0));
        });
        let now = dx.get(group.span(inputs)).unwrap_or_default();
        let mut ahead = Prefetcher::new([group.next(x, inputs), group.next(dy, outputs), now]);
        for place in 0..PLACES {
            let (active, products) = (input.place(place, rows * inputs), output.place(place, rows * outputs));
            let left = Matrix { numbers: floats(active), down: 1, across: LANES * inputs };
            multiply::<true>(left, products, kernel_gradient.place(place, matrix), outputs, &mut ahead);
            if !dx.is_empty() {
                // The input has served, and its gradient takes its room in the cache.
                let left = Matrix { numbers: floats(products), down: LANES * outputs, across: 1 };
                multiply::<false>(left, kernels.place(place, matrix), active, inputs, &mut ahead);
            }
        }
        let Some(now) = dx.get_mut(group.span(inputs)) else { continue };
        now.fill(ZERO);
        group.each(input, inputs, |mut square, tile, first| {
            transform!(interpolate, SIDE => SIDE, |row, column| *square.at(row, column), |sum| {
                // Neighbouring tiles share inputs, so their gradients add up.
                if let Some(index) = tile[row][column].map(|point| first + point * inputs) {
                    dx[index] = dx[index].plus(1.0, sum.gated(x[index]));
                }
            })
        });
    }
    for index in 0..matrix {
        let mut square = kernel_gradient.square(index);
        transform!(evaluate_transposed, SIDE => 3, |row, column| *square.at(row, column), |sum| {
            dweights[(3 * row + column) * matrix + index] = sum
        });
    }
}

/// `y = convolution(relu(x)) + bias + skip`. The weights are by row, column, input and output. `skip` may be absent.
///
/// # Safety
/// Each array is valid and aligned, and `y` overlaps no other.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn forward(shape: &Shape, [x, weights, bias, skip, y]: &[Array; 5]) {
    // SAFETY: by the caller's promise.
    let (given, y) = unsafe { ([x, weights, bias, skip].map(|array| array.read()), y.write()) };
    match shape.side {
        1 => pointwise::forward(shape.in_vectors(), given, y),
        _ => WORKSPACE.with_borrow_mut(|work| run_forward(shape.in_vectors(), given, y, work)),
    }
}

/// The gradients of [`forward`]. `turned` is the weights by row, column, output and input. `dx` may be absent.
///
/// # Safety
/// Each array is valid and aligned, and none of the last three overlaps another.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn backward(shape: &Shape, [x, turned, dy, dx, dweights, dbias]: &[Array; 6]) {
    // SAFETY: by the caller's promise.
    let (given, gradients) =
        unsafe { ([x, turned, dy].map(|array| array.read()), [dx, dweights, dbias].map(|array| array.write())) };
    match shape.side {
        1 => pointwise::backward(shape.in_vectors(), given, gradients),
        _ => WORKSPACE.with_borrow_mut(|work| run_backward(shape.in_vectors(), given, gradients, work)),
    }
}
