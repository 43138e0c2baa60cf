//! The forward pass by the definition of each layer: the slow twin of `network`.

use super::model::{
    BatchNorm, BlockKind, Convolution, GlobalPooling, Inputs, Model, Outputs, PLANES, ResidualBlock, pooled,
    pooled_for_value,
};
use crate::grid::Size;

/// By point and channel.
type Board = Vec<Vec<f32>>;

pub fn run(model: &Model, size: Size, inputs: &Inputs) -> Outputs {
    let pass = ForwardPass { model, size };
    let policy = &model.policy;
    let value = &model.value;
    let bits = |&point: &u32| (0..PLANES).map(|plane| (point >> plane & 1) as f32).collect();
    let stem = pass.convolve(&model.stem, &inputs.points.iter().map(bits).collect());
    let trunk = pass.blocks(&model.blocks, biased(stem, &model.globals.apply(&inputs.globals)));
    let trunk_tip = normed(&trunk, &model.trunk_tip);

    let summary = pass.pool(&policy.pooling, &trunk_tip);
    let inner = biased(pass.layer(policy.first, &trunk_tip), &policy.pooling.to_bias.apply(&summary));
    let mut moves = channel(&pass.layer(policy.last, &normed(&inner, &policy.norm)), 0);
    moves.push(policy.pass.iter().fold(summary, |inputs, layer| layer.apply(&inputs))[0]);

    let inner = normed(&pass.layer(value.first, &trunk_tip), &value.norm);
    let hidden = value.hidden.apply(&pooled_for_value(&means(&inner), size.area()));
    let [outcome, score] = [&value.outcome, &value.score].map(|layer| layer.apply(&hidden)[..3].try_into().unwrap());
    Outputs { policy: moves, outcome, score, ownership: channel(&pass.layer(value.ownership, &inner), 0) }
}

struct ForwardPass<'a> {
    model: &'a Model,
    size: Size,
}

impl ForwardPass<'_> {
    fn blocks(&self, blocks: &[ResidualBlock], mut trunk: Board) -> Board {
        for block in blocks {
            let input = normed(&trunk, &block.first_norm);
            let inner = self.layer(block.first, &input);
            let inner = match &block.kind {
                BlockKind::Plain => inner,
                BlockKind::GlobalPooling(pooling) => biased(inner, &pooling.to_bias.apply(&self.pool(pooling, &input))),
                BlockKind::NestedBottleneck(blocks) => self.blocks(blocks, inner),
            };
            let change = self.layer(block.second, &normed(&inner, &block.second_norm));
            trunk.iter_mut().flatten().zip(change.iter().flatten()).for_each(|(sum, change)| *sum += change);
        }
        trunk
    }

    fn pool(&self, pooling: &GlobalPooling, input: &Board) -> Vec<f32> {
        let board = normed(&self.layer(pooling.layer, input), &pooling.norm);
        let largest: Vec<f32> =
            (0..board[0].len()).map(|i| channel(&board, i).into_iter().fold(-1.0, f32::max)).collect();
        pooled(&means(&board), &largest, board.len())
    }

    fn layer(&self, layer: usize, input: &Board) -> Board {
        self.convolve(&self.model.convolutions[layer], input)
    }

    fn convolve(&self, convolution: &Convolution, input: &Board) -> Board {
        let width = self.size.width();
        let side = convolution.side;
        let mut output = vec![vec![0.0; convolution.outputs]; input.len()];
        for (point, sums) in output.iter_mut().enumerate() {
            for (down, across) in (0..side * side).map(|tap| (tap / side, tap % side)) {
                let row = (point / width + down).wrapping_sub(side / 2);
                let column = (point % width + across).wrapping_sub(side / 2);
                if row < self.size.height() && column < width {
                    for (channel, x) in input[row * width + column].iter().enumerate() {
                        sums.iter_mut().zip(convolution.tap(down, across, channel)).for_each(|(sum, w)| *sum += x * w);
                    }
                }
            }
        }
        output
    }
}

fn normed(board: &Board, norm: &BatchNorm) -> Board {
    let apply = |(i, x): (usize, &f32)| norm.activation.apply(x * norm.scale[i] + norm.shift[i]);
    board.iter().map(|point| point.iter().enumerate().map(apply).collect()).collect()
}

fn biased(board: Board, bias: &[f32]) -> Board {
    board.iter().map(|point| point.iter().zip(bias).map(|(x, bias)| x + bias).collect()).collect()
}

fn channel(board: &Board, channel: usize) -> Vec<f32> {
    board.iter().map(|point| point[channel]).collect()
}

fn means(board: &Board) -> Vec<f32> {
    (0..board[0].len()).map(|i| channel(board, i).iter().sum::<f32>() / board.len() as f32).collect()
}
