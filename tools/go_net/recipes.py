"""What each round of training labels and fits. `rounds.py` carries it out.

In the flags, {large} is b10c128, {embedded} the network in weights/, and {round_1} the network of that round.
"""

from dataclasses import dataclass, field
from fnmatch import fnmatch


def worst_of(folder: str) -> str:
    return f"worst-{folder}"


@dataclass(frozen=True)
class Round:
    fit: str
    """The flags of fit.py. It fits the last round's network to all the samples so far."""
    label: dict[str, str] = field(default_factory=dict)
    """Folders of samples, and the flags of `papan train label` that fill them."""
    raw: dict[str, str] = field(default_factory=dict)
    """The same, for samples that the transformer labels again. A round's network can find those of later rounds."""
    worst: dict[str, int] = field(default_factory=dict)
    """Of these folders, the percentage on which the last round's network errs most. The transformer labels it again,
    as the folder worst-NAME."""
    repeats: dict[str, int] = field(default_factory=dict)
    """The folders that do not count once in this round's fit, by patterns of their names. The last match holds."""
    due: float = 1
    """Under --finish-in, the share of the time by which this round's fit and the next one's labelling end."""

    def folders(self) -> list[str]:
        return [*self.label, *self.raw, *map(worst_of, self.worst)]

    def count(self, folder: str) -> int:
        return [1, *(count for pattern, count in self.repeats.items() if fnmatch(folder, pattern))][-1]


RECORDS = "--records {records} --except {counted}"
PROBLEMS = "--size 9 --records {problems}/9 --problems"
ODD_BOARDS = ["5", "6", "7", "8", "11", "12x7", "13x9", "7x10"]
SHAPE = "--blocks 16 --width 64"

LARGE = "--net {large} --precision bf16"
BATCH = "--points 46208 --parts 4"


def games(number: int, source: str, counts: dict[str, int]) -> dict[str, str]:
    """Each count is of games, for a board and a style such as `9-fights`."""
    return {
        f"{kind}-{number}": "{} --size {} --style {} --games {} --seed {}".format(
            source, *kind.split("-"), count, number
        )
        for kind, count in counts.items()
    }


def odd_boards(count: int) -> dict[str, int]:
    return {f"{size}-varied": count for size in ODD_BOARDS}


# A fit takes each size by its share of the points, so the small ones need many games.
SMALL_BOARDS = {"5-varied": 3000, "6-varied": 1000, "7-varied": 1500, "8-varied": 500}
# b10c128 misjudges the smallest boards, so from the second round on the transformer's games replace its own.
BEST = "--net {transformer} --precision bf16"
REPEATS = {"[5-8]-varied-1": 0, "[5-8]-varied-2": 2, "5-varied-2": 4, "endings-*": 2, "problems-*": 2, "worst-*": 4}


def student(number: int) -> str:
    """That round's network plays, so that positions cost little to reach. Before the first, the embedded one does."""
    return f"{LARGE} --player " + (f"{{round_{number}}}" if number else "{embedded}")


CPU = [
    Round(
        f"--blocks 10 --width 64 {BATCH} --steps 23000 --rate 0.008 --cooling 0.6",
        label={
            "records-1": f"{LARGE} {RECORDS} --positions 12 --seed 1",
            **games(1, LARGE, {"9-varied": 9000, "9-fights": 3000, "13-varied": 400, "23-varied": 10}),
            **games(1, LARGE, odd_boards(150) | SMALL_BOARDS),
            **games(1, f"{student(0)} --share 20", {"19-varied": 1000, "19-handicap": 600, "19-fights": 600}),
            "endings-19-1": f"{student(0)} --endings {RECORDS} --shard 1/5",
            "endings-9-1": f"{student(0)} --endings --size 9 --style fights --games 4000 --seed 11",
            "problems-1": f"{student(0)} {PROBLEMS}",
        },
        repeats={"5-varied-1": 3, "endings-9-1": 2, "problems-1": 2},
    ),
    Round(
        f"{BATCH} --steps 19000 --rate 0.003 --cooling 1",
        label={
            **games(2, f"{student(1)} --share 35", {"19-varied": 2000, "19-fights": 1200, "19-handicap": 800}),
            **games(2, BEST, SMALL_BOARDS),
            **games(2, f"{student(1)} --share 50", {"9-varied": 4000, "9-fights": 2000, "13-fights": 600}),
            "endings-19-2": f"{student(1)} --endings {RECORDS} --shard 2/5",
            "endings-13-2": f"{student(1)} --endings --size 13 --style fights --games 1500 --seed 12",
            "endings-9-2": f"{student(1)} --endings --size 9 --style fights --games 4000 --seed 12",
            "problems-2": f"{student(1)} {PROBLEMS} --seed 2",
        },
        worst={"19-fights-2": 3, "endings-19-2": 20},
        repeats=REPEATS,
    ),
    Round(
        f"--grow 6 {BATCH} --steps 20000 --rate 0.004 --cooling 1",
        label={
            "records-2": f"{LARGE} {RECORDS} --positions 16 --seed 2",
            **games(3, f"{student(2)} --share 35", {"19-varied": 600, "19-fights": 600, "19-handicap": 300}),
        },
        repeats=REPEATS,
    ),
    Round(
        f"{BATCH} --steps 40000 --rate 0.004 --cooling 1",
        label={
            **games(4, f"{student(3)} --share 35", {"19-varied": 900, "19-fights": 500, "19-handicap": 400}),
            **games(4, f"{student(3)} --share 50", {"9-varied": 5000, "9-fights": 1500}),
            "endings-19-4": f"{student(3)} --endings {RECORDS} --shard 3/5",
        },
        repeats=REPEATS | {"9-*-[24]": 2},
    ),
]


# These only find positions, so their own labels matter little.
QUICK = "--net {embedded} --precision bf16"
HALF = f"{QUICK} --player {{embedded}} --share 50"
OWN = "--net {round_1} --precision bf16"
DISPUTES = f"{OWN} --player {{embedded}} --endings"
GPU = [
    Round(
        f"{SHAPE} --points 370000 --steps 15000 --rate 0.008 --cooling 0.3",
        raw={
            "records-1": f"{QUICK} {RECORDS} --positions 4 --seed 1",
            **games(1, QUICK, {"19-varied": 400, "9-varied": 5000, "13-varied": 400}),
        },
        # The transformer misjudges boards beyond 19x19 by tens of points.
        label=games(1, QUICK, {"23-varied": 30}),
        due=0.35,
    ),
    Round(
        "--points 370000 --steps 25000 --rate 0.006 --cooling 0.1",
        raw={
            "records-2": f"{QUICK} {RECORDS} --positions 8 --seed 2",
            **games(2, QUICK, {"9-varied": 8000, "9-fights": 3000, "13-varied": 1000, "13-fights": 500}),
            **games(2, QUICK, odd_boards(600)),
            **games(2, HALF, {"19-handicap": 700, "19-fights": 700, "19-varied": 900}),
        },
        due=0.62,
    ),
    Round(
        "--points 370000 --steps 50000 --rate 0.005 --cooling 1",
        raw={
            "records-3": f"{QUICK} {RECORDS} --positions 5 --seed 3",
            "problems": f"{QUICK} {PROBLEMS} --player {{embedded}}",
            "endings-19": f"{DISPUTES} {RECORDS} --shard 1/2",
            **games(3, OWN, {"9-varied": 7000, "19-varied": 500}),
            "endings-9": f"{DISPUTES} --size 9 --style fights --games 4000 --seed 4",
            **games(3, OWN, {"19-handicap": 300, "19-fights": 250, "13-varied": 400, **odd_boards(150)}),
        },
        repeats={"problems": 2, "endings-19": 2, "endings-9": 2},
    ),
]
RECIPES = {"cpu": CPU, "gpu": GPU}
