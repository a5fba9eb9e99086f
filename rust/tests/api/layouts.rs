use dimexpr::ErrorKind::{Axis, Domain, Limit, Name, Overflow, Range, Rank, Strides, Syntax};
use dimexpr::{Extent, Layout, Point, Region, Result, Rule, Slice};

use crate::{parsed, refusal};

#[test]
fn views_share_the_memory() -> Result<()> {
    let dense = Layout::row_major(&[2, 3, 4])?;
    let cases = [
        (dense.transpose()?, Layout::new(&[2, 4, 3], &[12, 1, 4], 0)?),
        (dense.swap_axes(0, -1)?, Layout::column_major(&[4, 3, 2])?),
        (dense.permute(&[1, 2, 0])?, Layout::new(&[3, 4, 2], &[4, 1, 12], 0)?),
        (dense.at(1, 2)?.broadcast(&[5, 2, 4])?, Layout::new(&[5, 2, 4], &[0, 12, 1], 8)?),
        (dense.view(&[-1, 6])?, Layout::row_major(&[4, 6])?),
        (dense.merge()?, Layout::row_major(&[24])?),
        (dense.select(2, ..2)?.coalesce()?, Layout::new(&[6, 2], &[4, 1], 0)?),
        (dense.select(2, Slice::new(.., -2))?, Layout::new(&[2, 3, 2], &[12, 4, -2], 3)?),
        (dense.select(0, 1..9)?, Layout::new(&[1, 3, 4], &[12, 4, 1], 12)?),
    ];
    for (view, expected) in cases {
        assert_eq!(view, expected);
    }
    Ok(())
}

#[test]
fn rules_and_positions() -> Result<()> {
    let padded = Layout::new(&[2, 3], &[4, 1], 1)?;

    padded.check(Rule::Pitched)?;
    for rule in [Rule::Contiguous, Rule::FortranContiguous, Rule::StrictlyRowMajor, Rule::Mergeable]
    {
        assert_eq!(
            padded.check(rule).map_err(|error| (error.kind(), error.axis())),
            Err((Strides, Some(0)))
        );
    }
    assert_eq!(Vec::from_iter(padded.positions()?), [1, 2, 3, 5, 6, 7]);
    assert_eq!((padded.bounds()?, padded.numel()?), (1..=7, 6));
    assert_eq!((padded.position(&[1, 1])?, padded.locate(6)?), (6, vec![1, 1]));
    assert!(Layout::row_major(&[0, 3])?.bounds()?.is_empty());
    assert_eq!(Vec::from_iter(Layout::default().positions()?), [0]);

    refusal(Range, padded.locate(4));
    refusal(Axis, padded.at(2, 0));
    refusal(Domain, padded.select(0, Slice::new(.., 0)));
    refusal(Rank, Layout::new(&[2, 3], &[], 0));
    refusal(Limit, Layout::row_major(&[1; 65]));
    refusal(Overflow, Layout::row_major(&[usize::MAX; 4]));
    Ok(())
}

#[test]
fn labels_name_the_axes() -> Result<()> {
    let mesh = Extent::new([("host", 2), ("gpu \"é\"", 8)])?;
    let point = mesh.point(&[1, 3])?;
    let region = Region::new(mesh.labels(), &Layout::row_major(mesh.sizes())?)?;

    assert_eq!(
        (mesh.size("host")?, mesh.numel()?, point.index(), point.coordinate("host")?),
        (2, 16, 11, 1)
    );
    assert_eq!((mesh.point_at_index(11)?, region.locate(11)?), (point.clone(), point.clone()));
    assert_eq!(region.at("host", 1)?.layout(), &Layout::new(&[8], &[1], 8)?);
    assert_eq!(mesh.region()?, region);
    assert_eq!(parsed::<Extent>(&mesh.to_string()), mesh);
    assert_eq!(parsed::<Point>(&point.to_string()), point);
    assert_eq!(parsed::<Region>(&region.to_string()), region);
    assert_eq!(parsed::<Region>(&Region::default().to_string()), Region::default());

    refusal(Name, mesh.axis("cpu"));
    refusal(Name, Extent::new([("a", 1), ("a", 2)]));
    refusal(Name, r#"{"\xFF": 2}"#.parse::<Extent>());
    refusal(Range, mesh.point_at_index(16));
    refusal(Syntax, "{host".parse::<Extent>());
    refusal(Limit, Extent::new((0..65).map(|axis| (axis.to_string(), 1))));
    assert_eq!(refusal(Rank, Region::new(["a"], region.layout())), "there are 1 labels for 2 axes");
    Ok(())
}
