//! Gomocup's openings: `dx,dy` pairs from the centre of the board, with y growing downwards.

use crate::grid::{Point, Size};

/// The text of a pair of offsets that names no point.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0} is not a point of the board")]
pub struct NotAPoint(String);

pub fn is_offsets(text: &str) -> bool {
    text.contains(',') && text.chars().all(|c| c.is_ascii_digit() || c.is_whitespace() || ",+-".contains(c))
}

/// The points in order. Some may be beyond the board's edge, which is for the game to refuse.
pub fn read(text: &str, size: Size) -> Result<Vec<Point>, NotAPoint> {
    let (width, height) = (size.width(), size.height());
    let numbers: Vec<&str> =
        text.split(|c: char| c == ',' || c.is_whitespace()).filter(|word| !word.is_empty()).collect();
    let point = |pair: &[&str]| {
        let x = (width / 2).checked_add_signed(pair[0].parse().ok()?)?;
        let y = (height / 2).checked_add_signed(pair.get(1)?.parse().ok()?)?;
        Point::new(x, (height - 1).checked_sub(y)?)
    };
    numbers.chunks(2).map(|pair| point(pair).ok_or_else(|| NotAPoint(pair.join(",")))).collect()
}

pub fn write(points: impl Iterator<Item = Point>, size: Size) -> String {
    let (width, height) = (size.width() as isize, size.height() as isize);
    let offset = |point: Point| {
        format!("{},{}", point.column() as isize - width / 2, height - 1 - point.row() as isize - height / 2)
    };
    points.map(offset).collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::testing::point;

    #[test]
    fn every_point_reads_back_and_y_grows_downwards() {
        assert_eq!(write(["h8", "j10"].map(point).into_iter(), Size::square(15)), "0,0, 1,-2");
        for size in ["15", "20", "6x9"].map(|size| size.parse::<Size>().unwrap()) {
            let text = write(size.points(), size);
            assert!(is_offsets(&text));
            assert_eq!(read(&text, size), Ok(size.points().collect()));
        }
    }
}
