use std::array;
use std::collections::HashSet;

use bytemuck::Zeroable;

use super::features::{Axis, COPIES, FAMILIES, Families, PLACES, Readings, VIEWS, seen_squares};
use super::vectors::{Pair, Vectors};
use super::weights::{CHANNELS, EMBEDDING_ONE, OutputLayer, SQUARE_CHANNELS, SQUARE_ONE, Weights};
use super::{DISC, Nnue};
use crate::engine::othello::evaluation::Evaluator;
use crate::engine::othello::tests::{board, endings};
use crate::engine::othello::{self, Model};
use crate::engine::weights::WeightsFile;
use crate::grid::{Bits, Size, keys};
use crate::platform::Simd;
use crate::random::Random;
use crate::rules::othello::{Discs, Geometry, Portable, Small, with_kernel};

/// Weights that depend on nothing but their place in the file. Unless `divisor` is large, sums reach a byte's limits.
pub fn noise(side: u8, divisor: i8) -> WeightsFile {
    let size = Size::square(side);
    let number = |place: usize| keys::mix(place as u64) as i8;
    let layers: Vec<f32> = (0..size.area() * 5 * CHANNELS).map(|place| f32::from(number(place) / 8) / 64.0).collect();
    let squares = array::from_fn(|square| array::from_fn(|channel| number(64 * channel + square) / 8));
    let embedding = |feature| array::from_fn(|channel| number(CHANNELS * feature + channel) / divisor);
    let features = 0..Families::new(size).feature_count();
    let embeddings: Vec<_> = features.map(|feature| (feature % 5 > 0).then(|| embedding(feature))).collect();
    let (numbers, bytes) = Weights::new(bytemuck::cast_slice(&layers).to_vec(), &squares, &embeddings).encode();
    WeightsFile { kind: "othello-nnue".to_owned(), size, numbers: [vec![1.0; 8], numbers].concat(), bytes }
}

fn nnue(file: WeightsFile) -> Box<Nnue> {
    let othello::Weights::Nnue(nnue) = Model::from_file(file).unwrap().weights else { unreachable!() };
    nnue
}

fn positions(side: u8) -> impl Iterator<Item = Discs<u64>> {
    (1..30).map(move |empties| board(&endings(side, empties).next().unwrap()).discs())
}

fn moves(geometry: impl Geometry<Bits = u64>, discs: Discs<u64>) -> Discs<u64> {
    Discs { own: geometry.moves(discs), other: geometry.moves(discs.passed()) }
}

/// Turns the board for each view, and reads only what the first view of that board would.
#[test]
fn the_quantised_nnue_equals_its_formula() {
    for side in [6, 8] {
        let (size, nnue) = (Size::square(side), nnue(noise(side, 32)));
        let (geometry, families, embeddings) =
            (Small::new(Portable, size), Families::new(size), nnue.weights.embeddings());
        let mut features = vec![Vec::new(); PLACES];
        families.for_each(|one| {
            features[one.place as usize] =
                [Some(one.features), one.factors].iter().flatten().map(|pair| pair[0]).collect()
        });
        for discs in positions(side) {
            let accumulators: [[f32; CHANNELS]; VIEWS] = seen_squares(size).map(|seen| {
                let turned = |bits: u64| bits.indices().map(|square| 1 << seen[square as usize]).sum();
                let discs = Discs::<u64> { own: turned(discs.own), other: turned(discs.other) };
                let patterns = families.digits.of(discs);
                let readings = Readings::new(geometry.layout(), &patterns.0, moves(geometry, discs));
                let active: Vec<_> = (0..FAMILIES).flat_map(|family| &features[readings.place(family, 0)]).collect();
                array::from_fn(|channel| {
                    let of = |bits: u64| -> f32 {
                        let squares = bits.indices().filter(|_| channel < SQUARE_CHANNELS);
                        squares.map(|square| f32::from(nnue.weights.squares()[square as usize][channel])).sum()
                    };
                    let embedded: f32 = active.iter().map(|&&one| f32::from(embeddings[one as usize][channel])).sum();
                    embedded / EMBEDDING_ONE + (of(discs.own) - of(discs.other)) / SQUARE_ONE
                })
            });
            let OutputLayer { local_bias, local, bias, linear, relu } =
                nnue.weights.output_layers[geometry.layout().empty(discs).count() as usize];
            let worth = |at: usize| {
                let sum = bias[at] + accumulators.iter().map(|view| view[at]).sum::<f32>();
                let active: f32 = accumulators.iter().map(|view| (view[at] + local_bias[at]).max(0.0)).sum();
                local[at] * active + linear[at] * sum + relu[at] * sum.max(0.0)
            };
            let fast = nnue.with(Portable);
            let estimate = fast.estimate(geometry.layout(), discs, &fast.features(discs), moves(geometry, discs));
            assert_eq!(estimate, ((0..CHANNELS).map(worth).sum::<f32>() * DISC as f32) as i32);
        }
    }
}

#[test]
fn every_kernel_keeps_up_the_accumulator_and_gives_the_portable_value() {
    for (side, simd) in Simd::each().flat_map(|simd| [(6, simd), (8, simd)]) {
        let (nnue, geometry) = (nnue(noise(side, 2)), Small::new(Portable, Size::square(side)));
        let slow = nnue.with(Portable);
        with_kernel!(simd, kernel => {
            let fast = nnue.with(kernel);
            for discs in positions(side) {
                assert_eq!(fast.passed(&fast.features(discs)), slow.features(discs.passed()));
                for square in geometry.moves(discs).indices() {
                    let flips = geometry.flips(discs, square);
                    let (next, kept) = (discs.played(square, flips), fast.played(&fast.features(discs), square, flips));
                    assert_eq!(kept, slow.features(next));
                    let (layout, moves) = (geometry.layout(), moves(geometry, next));
                    assert_eq!(fast.estimate(layout, next, &kept, moves), slow.estimate(layout, next, &kept, moves));
                }
            }
        });
    }
}

#[test]
fn every_kernel_saturates_and_wraps_as_the_portable_one() {
    fn result<V: Vectors>(vectors: V, pairs: &[Pair; 3], [bias, weights]: &[[i16; CHANNELS]; 2]) -> [i32; 2] {
        let [first, second] = vectors.saturating_sums([V::Bytes::zeroed(); 2], &pairs[0]);
        let crossed = vectors.saturating_sums([second, first], &pairs[1]);
        vectors.saturating_sums(crossed, &pairs[2]).map(|bytes| {
            let sum = vectors.wrapping_sum(vectors.widened(bytes), vectors.first_words(weights.first_chunk().unwrap()));
            let active = vectors.relu(vectors.wrapping_sum(vectors.negated(sum), vectors.words(bias)));
            vectors.dot([[sum, vectors.words(bias)], [active, vectors.words(weights)]])
        })
    }
    let mut random = Random::new(4);
    for _ in 0..10 {
        let pairs = array::from_fn(|_| Pair([0; 2].map(|_| array::from_fn(|_| random.bits() as i8))));
        let words = [0; 2].map(|_| array::from_fn(|_| random.bits() as i16));
        for simd in Simd::each() {
            assert_eq!(with_kernel!(simd, kernel => result(kernel, &pairs, &words)), result(Portable, &pairs, &words));
        }
    }
}

#[test]
fn the_readings_of_a_family_serve_each_view_once() {
    for family in 0..FAMILIES {
        let views: HashSet<usize> = Axis::of(family).views().into_iter().flatten().collect();
        assert_eq!(views, (0..2 * COPIES).collect());
    }
}

/// If this fails, files that users have trained no longer mean what they did.
#[test]
fn its_file_keeps_its_meaning_and_one_of_another_shape_is_refused() {
    let values = [6, 8].map(|side| {
        let file = noise(side, 8);
        let model = Model::from_file(WeightsFile::decode(file.encode().into()).unwrap()).unwrap();
        assert_eq!(model.to_file(), file);
        [9, 22].map(|empties| model.evaluate(&board(&endings(side, empties).next().unwrap())))
    });
    assert_eq!(values, [[37, -19], [155, 85]]);

    let file = noise(6, 8);
    let with_bytes = |bytes: &[u8]| WeightsFile { bytes: bytes.to_vec().into(), ..file.clone() };
    let misfits = [
        with_bytes(&file.bytes[..100]),
        with_bytes(&file.bytes[..file.bytes.len() - CHANNELS]),
        with_bytes(&[&file.bytes[..], &[0; CHANNELS]].concat()),
        WeightsFile { numbers: file.numbers[1..].to_vec(), ..file.clone() },
        WeightsFile { size: Size::square(8), ..file.clone() },
        WeightsFile { size: Size::square(10), ..file.clone() },
    ];
    for misfit in misfits {
        let cause = format!("it does not hold the weights that othello-nnue on {} need", misfit.size);
        assert_eq!(Model::from_file(misfit).err().unwrap().to_string(), cause);
    }
}
