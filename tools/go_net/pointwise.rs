//! A ReLU and a 1x1 convolution, with their gradients. Only the products are needed, and no transform.

use crate::Shape;
use crate::gemm::{Matrix, Prefetcher, multiply};
use crate::vector::{LANES, Vector, ZERO, floats};

/// So many points are taken together, which fit the nearest cache.
const POINTS: usize = 48;

fn activate(x: &[Vector], active: &mut Vec<Vector>) {
    active.clear();
    active.extend(x.iter().map(|&x| x.gated(x)));
}

pub fn forward(Shape { inputs, outputs, .. }: Shape, [x, weights, bias, skip]: [&[Vector]; 4], y: &mut [Vector]) {
    let (mut active, mut skips) = (Vec::new(), skip.chunks(POINTS * outputs));
    for (x, y) in x.chunks(POINTS * inputs).zip(y.chunks_mut(POINTS * outputs)) {
        activate(x, &mut active);
        y.chunks_exact_mut(outputs).for_each(|point| point.copy_from_slice(bias));
        y.iter_mut().zip(skips.next().unwrap_or_default()).for_each(|(y, &skip)| *y = y.plus(1.0, skip));
        let left = Matrix { numbers: floats(&active), down: LANES * inputs, across: 1 };
        multiply::<true>(left, weights, y, outputs, &mut Prefetcher::default());
    }
}

pub fn backward(Shape { inputs, outputs, .. }: Shape, [x, turned, dy]: [&[Vector]; 3], gradients: [&mut [Vector]; 3]) {
    let [dx, dweights, dbias] = gradients;
    dweights.fill(ZERO);
    dbias.fill(ZERO);
    let (mut active, mut dxs) = (Vec::new(), dx.chunks_mut(POINTS * inputs));
    for (x, dy) in x.chunks(POINTS * inputs).zip(dy.chunks(POINTS * outputs)) {
        activate(x, &mut active);
        for point in dy.chunks_exact(outputs) {
            dbias.iter_mut().zip(point).for_each(|(sum, &dy)| *sum = sum.plus(1.0, dy));
        }
        let left = Matrix { numbers: floats(&active), down: 1, across: LANES * inputs };
        multiply::<true>(left, dy, dweights, outputs, &mut Prefetcher::default());
        if let Some(dx) = dxs.next() {
            let left = Matrix { numbers: floats(dy), down: LANES * outputs, across: 1 };
            multiply::<false>(left, turned, dx, inputs, &mut Prefetcher::default());
            dx.iter_mut().zip(x).for_each(|(dx, &x)| *dx = dx.gated(x));
        }
    }
}
