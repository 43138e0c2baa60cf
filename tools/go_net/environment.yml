# For an NVIDIA GPU, take pytorch-gpu in place of pytorch-cpu.
channels: [conda-forge]
dependencies: [python=3.12, numpy=2, pytorch-cpu=2.13]
